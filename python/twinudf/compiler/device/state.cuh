// One row's run of a compiled UDF: its memory, its error and its limits.
#pragma once

#include "twinudf_frame.hpp"
#include "values.cuh"

namespace twin::compiled {

/// An element's words, and then its references.
struct Items {
  long* cells;
  int count, room;
};

/// Memory comes from a small chunk on the stack, which stays in cache, and then from chunks of the
/// launch's scratch. A row frees none of it.
struct State : StringViews, Numbers {
  static constexpr long most_steps = 1L << 28, most_bytes = 1L << 28;
  /// With the calls' own frames this stays under the kilobyte of stack that CUDA sets aside anyway.
  static constexpr int stack_bytes = 256;
  /// A first chunk has this much, and so much for each byte of the arguments.
  static constexpr long least_chunk = 512, bytes_for_each_byte = 3, largest_guess = 1 << 25;

  const Frame* frame;
  Byte *stack, *memory, *latest_input, *message_memory;
  Items* cache;
  long error, steps, message_span, input_bytes, earlier_bytes;
  int row, top, capacity;
  unsigned draws;

  /// The row starts again in the next launch.
  [[noreturn]] TWIN_FUNCTION static void wait_for_memory(const Frame* frame) {
    add_one(&frame->status->pending);
    end_row();
  }
  [[noreturn]] TWIN_FUNCTION void hand_over(int cause) const {
    frame->results[row].state = Cell::handed_over + cause;
    frame->status->has_handed_over = true;
    if (draws) frame->status->has_lost_a_draw = true;
    end_row();
  }

  TWIN_NOINLINE static Byte* take_chunk(const Frame* frame, Unsigned size, bool is_first) {
    Status& status = *frame->status;
    if (is_first) {
      const Unsigned at = reserve(&status.first_used, size);
      if (at + size <= frame->first_chunks.size) return frame->first_chunks.bytes + at;
      if (at > 0) {  // one row always starts, however large
        status.is_scratch_full = true;
        wait_for_memory(frame);
      }
    }
    return take_later_chunk(frame, size);
  }
  TWIN_NOINLINE static Byte* take_later_chunk(const Frame* frame, Unsigned size) {
    const Unsigned at = reserve(&frame->status->later_used, size);
    if (at + size <= frame->later_chunks.size) return frame->later_chunks.bytes + at;
    frame->status->is_scratch_full = true;
    add_one(&frame->status->starved);
    wait_for_memory(frame);
  }

  /// Where `size` bytes start in `memory`, on a word.
  TWIN_FUNCTION int allocate(long size) {
    steps += size >> 3;
    int start = (top + 7) & ~7;
    if (size > capacity - start) {
      const bool is_first = memory == stack;
      if ((earlier_bytes += top) + size > most_bytes) hand_over(too_much_memory);
      long guess = is_first ? least_chunk + bytes_for_each_byte * input_bytes : earlier_bytes;
      guess = guess < largest_guess ? guess : largest_guess;
      capacity = ((size > guess ? size : guess) + 15) & ~15;
      memory = take_chunk(frame, capacity, is_first);
      start = 0;
    }
    top = start + size;
    return start;
  }
  /// Whether the latest allocation ends there, and now has so many bytes more.
  TWIN_FUNCTION bool grows_in_place(const void* end, long extra) {
    if (end != memory + top || extra > capacity - top) return false;
    steps += extra >> 3;
    top += extra;
    return true;
  }

  TWIN_FUNCTION Byte* constants() const { return frame->constants; }
  TWIN_FUNCTION Byte* chunk() const { return memory; }
  TWIN_FUNCTION long buffer(long size) { return span_of(allocate(size), size); }
  TWIN_FUNCTION long extended(Byte* old, long span, long extra) {
    if (old == memory && grows_in_place(old + start_of(span) + size(span), extra)) {
      return span_of(start_of(span), size(span) + extra);
    }
    const long made = buffer(size(span) + extra);
    copy(memory, made, 0, old, span);
    return made;
  }

  TWIN_FUNCTION Items* new_items(long count, long room, long words, long references) {
    const int start = allocate(sizeof(Items) + 8 * room * (words + references));
    const auto made = reinterpret_cast<Items*>(memory + start);
    *made = {reinterpret_cast<long*>(made + 1), int(count), int(room)};
    return made;
  }
  TWIN_FUNCTION Items* cached_items(long words, long references) {
    return cache = cache ? cache : new_items(0, 0, words, references);
  }
  TWIN_FUNCTION static long count(Items* items) { return items->count; }
  TWIN_FUNCTION static void shrink(Items* items, long count) { items->count = int(count); }
  TWIN_FUNCTION long append_item(Items* items, long words, long references) {
    const long width = words + references, count = items->count;
    if (count == items->room) {
      if (grows_in_place(items->cells + count * width, 8 * width)) {
        ++items->room;
      } else {
        items->room = count < 2 ? 4 : 2 * count;
        const int start = allocate(8 * width * items->room);
        const auto moved = reinterpret_cast<long*>(memory + start);
        for (long i = 0; i < count * width; ++i) moved[i] = items->cells[i];
        items->cells = moved;
      }
    }
    return items->count++;
  }
  TWIN_FUNCTION static long& load_word(Items* items, long at, long words, long references, long k) {
    TWIN_CHECK(0 <= at && at < items->count);
    return items->cells[at * (words + references) + k];
  }
  TWIN_FUNCTION static void* load_reference(Items* items, long at, long words, long references,
                                            long k) {
    return reinterpret_cast<void*>(load_word(items, at, words, references, words + k));
  }
  TWIN_FUNCTION static void store_word(Items* items, long at, long words, long references, long k,
                                       long word) {
    load_word(items, at, words, references, k) = word;
  }
  TWIN_FUNCTION static void store_reference(Items* items, long at, long words, long references,
                                            long k, void* reference) {
    load_word(items, at, words, references, words + k) = reinterpret_cast<long>(reference);
  }

  TWIN_FUNCTION void spend(long count) { steps += count; }
  TWIN_FUNCTION void check_steps() const {
    if (steps > most_steps) hand_over(too_many_steps);
  }

  TWIN_FUNCTION long clock() const { return frame->clock; }
  TWIN_FUNCTION long next_draw() { return long(row) << 32 | draws++; }
  TWIN_FUNCTION long secret_word(long index) const { return frame->secret_key[index]; }

  TWIN_FUNCTION long unless_wide(long low, bool is_wide) const {
    if (is_wide) hand_over(wide_integer);
    return low;
  }
  TWIN_FUNCTION long checked_add(long a, long b) const {
    const long sum = wrapping_add(a, b);
    return unless_wide(sum, ((a ^ sum) & (b ^ sum)) < 0);
  }
  TWIN_FUNCTION long checked_sub(long a, long b) const {
    const long difference = wrapping_sub(a, b);
    return unless_wide(difference, ((a ^ b) & (a ^ difference)) < 0);
  }
  TWIN_FUNCTION long checked_mul(long a, long b) const {
    const long product = wrapping_mul(a, b);
    return unless_wide(product, high_product(a, b) != product >> 63);
  }
  TWIN_FUNCTION long checked_shl(long a, long bits) const {
    const long shifted = wrapping_shl(a, bits);
    return unless_wide(shifted, shifted >> (bits < 63 ? bits : 63) != a);
  }

  TWIN_FUNCTION bool failed() const { return error != 0; }
  TWIN_FUNCTION void fail(long number) { error = number, message_span = 0; }
  TWIN_FUNCTION void describe(Byte* text, long span) { message_memory = text, message_span = span; }
  TWIN_FUNCTION long error_message() const { return message_span; }
  TWIN_FUNCTION Byte* error_memory() const { return message_memory; }
  TWIN_FUNCTION long take_error() {
    const long taken = error;
    error = 0;
    return taken;
  }
};

}  // namespace twin::compiled
