// How a row reads its arguments from columns, and leaves its result in cells. A result's bytes stay
// where they are if they are an argument's or a constant's. The library makes the cells a column.
#pragma once

#include "state.cuh"

namespace twin::compiled {

struct Row : State {
  using Column = const Node*;

  int slot_used;

  TWIN_FUNCTION long row_number() const { return row; }
  TWIN_FUNCTION static Column child(Column holder, long nodes) { return holder + nodes; }
  TWIN_FUNCTION static long position(long at, long) { return at; }
  TWIN_FUNCTION static bool is_null(Column node, long at) {
    return node->validity && !(reinterpret_cast<Byte*>(node->validity)[at >> 3] >> (at & 7) & 1);
  }

#define TWIN_NUMBER(name, Stored, Type, bits)                   \
  TWIN_FUNCTION static Type read_##name(Column node, long at) { \
    return static_cast<Stored*>(node->values)[at];              \
  }                                                             \
  TWIN_FUNCTION static Cell output_##name(Type x) { return {bits, 0, Cell::present}; }
  TWIN_NUMBER(boolean, Byte, bool, x)
  TWIN_NUMBER(byte, signed char, long, x)
  TWIN_NUMBER(short, short, long, x)
  TWIN_NUMBER(integer, int, long, x)
  TWIN_NUMBER(long, long, long, x)
  TWIN_NUMBER(float, float, double, float_bits(float(x)))
  TWIN_NUMBER(double, double, double, to_bits(x))

  TWIN_FUNCTION static long float_bits(float x) {
    unsigned bits;
    memcpy(&bits, &x, sizeof bits);
    return bits;
  }

  /// cuDF holds a decimal in 4, 8 or 16 bytes, by its precision.
  TWIN_FUNCTION static long read_decimal(Column node, long at, long precision, long) {
    if (precision <= 18) return precision <= 9 ? read_integer(node, at) : read_long(node, at);
    const long low = read_long(node, 2 * at), narrow = 1000000000000000000;
    const bool fits = read_long(node, 2 * at + 1) == low >> 63 && -narrow < low && low < narrow;
    return fits ? low : -0x7FFFFFFFFFFFFFFF - 1;
  }
  TWIN_FUNCTION static long read_decimal_low(Column node, long at, long, long) {
    return read_long(node, 2 * at);
  }
  TWIN_FUNCTION static long read_decimal_high(Column node, long at, long, long) {
    return read_long(node, 2 * at + 1);
  }

  TWIN_FUNCTION long read_binary(Column node, long at) {
    const long span = span_of(node->offsets[at], node->offsets[at + 1] - node->offsets[at]);
    latest_input = static_cast<Byte*>(node->values);
    input_bytes += size(span);
    return as_str(span, skip_ascii(latest_input, span, 0) == size(span));
  }
  TWIN_FUNCTION long read_string(Column node, long at) { return read_binary(node, at); }
  TWIN_FUNCTION Byte* input_memory() const { return latest_input; }

  TWIN_FUNCTION static Column read_struct(Column node, long, long) { return node; }
  TWIN_FUNCTION static Column read_array(Column node, long) { return node; }
  TWIN_FUNCTION static Column read_keys(Column node, long) { return node; }
  TWIN_FUNCTION static Column read_values(Column node, long) { return node; }
  TWIN_FUNCTION static long first_element(Column node, long at) { return node->offsets[at]; }
  TWIN_FUNCTION long element_count(Column node, long at) {
    const long count = node->offsets[at + 1] - node->offsets[at];
    input_bytes += 8 * count;
    return count;
  }

  TWIN_FUNCTION Byte* room_for_result(Unsigned size) {
    size = (size + 15) & ~15UL;
    if (slot_used + size > slot_bytes) return stage(frame, size);
    slot_used += size;
    return frame->slots + long(row) * slot_bytes + slot_used - size;
  }
  TWIN_NOINLINE static Byte* stage(const Frame* frame, Unsigned size) {
    const Unsigned at = reserve(&frame->status->staging_used, size);
    if (at + size <= frame->staging.size) return frame->staging.bytes + at;
    frame->status->is_staging_full = true;
    wait_for_memory(frame);
  }
  TWIN_FUNCTION bool is_scratch(const Byte* bytes) const {
    const Unsigned size = frame->first_chunks.size + frame->later_chunks.size;
    return bytes == stack || reinterpret_cast<Unsigned>(bytes) -
                                     reinterpret_cast<Unsigned>(frame->first_chunks.bytes) <
                                 size;
  }

  TWIN_FUNCTION static Cell output_null() { return {0, 0, Cell::null}; }
  TWIN_FUNCTION Cell output_binary(Byte* bytes, long span) {
    Byte* kept = bytes + start_of(span);
    if (size(span) && is_scratch(bytes)) {
      kept = room_for_result(size(span));
      copy_bytes(kept, bytes + start_of(span), size(span));
    }
    return {reinterpret_cast<long>(kept), int(size(span)), Cell::present};
  }
  TWIN_FUNCTION Cell output_string(Byte* bytes, long span) { return output_binary(bytes, span); }
  TWIN_FUNCTION Cell output_parts(long count) {
    const Byte* cells = count ? room_for_result(count * sizeof(Cell)) : nullptr;
    return {reinterpret_cast<long>(cells), int(count), Cell::present};
  }
  TWIN_FUNCTION static void output_put(Cell parts, long at, Cell part) {
    TWIN_CHECK(0 <= at && at < parts.size);
    reinterpret_cast<Cell*>(parts.word)[at] = part;
  }
  /// A cell has one word, so a decimal of two is a struct of them, which the caller interleaves.
  TWIN_FUNCTION Cell output_decimal(long low, long high, long precision, long) {
    if (precision <= 18) return output_long(low);
    const Cell words = output_parts(2);
    output_put(words, 0, output_long(low));
    output_put(words, 1, output_long(high));
    return words;
  }
  TWIN_FUNCTION static Cell output_array(Cell parts) { return parts; }
  TWIN_FUNCTION static Cell output_struct(Cell parts) { return parts; }
  TWIN_FUNCTION static Cell output_map(Cell parts) { return parts; }
};

}  // namespace twin::compiled
