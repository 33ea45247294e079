// The primitives of a compiled UDF, as library/primitives.py declares them. It needs no header.
#pragma once

#ifdef __CUDACC__
#define TWIN_FUNCTION __device__
#define TWIN_APART __device__ __noinline__
#define TWIN_CHECK(condition)
#else
#include <assert.h>
#include <math.h>
#include <string.h>
#define TWIN_FUNCTION
#define TWIN_APART
#define TWIN_CHECK(condition) assert(condition)
#endif

namespace twin::compiled {

using Byte = unsigned char;
using Unsigned = unsigned long;

// clang-format off
enum class Tag : Byte {
  none, unbound, boolean, integer, real, str, bytes, list, tuple, hashed, record, date, span
};
// clang-format on

struct Text {
  Byte* data;
  int size;
  bool ascii;
};

struct alignas(16) Any {
  long word;
  int size;
  bool ascii;
  Tag tag;
};

struct Sequence {
  Any* items;
  int count, room;
};
using Items = Sequence*;

struct Failure {
  long number;
  Text message;
};

/// Memory is taken from a small block on the stack, which stays in cache, and then from the
/// thread's arena. None is freed before the next row.
struct Row {
  static constexpr long most_steps = 1L << 28, most_bytes = 1L << 28;
  static constexpr long fatal = -1, outgrown = -2;

  Byte *constants, *bottom, *top, *limit, *arena, *arena_limit;
  long error, steps;
  Text message;

  TWIN_FUNCTION Byte* allocate(long size, long alignment) {
    spend(size >> 3);
    Byte* start = top + (-reinterpret_cast<long>(top) & (alignment - 1));
    if (size > limit - start) {
      if (bottom == arena || size > arena_limit - arena) {
        error = size > most_bytes ? fatal : outgrown;
        return nullptr;
      }
      start = bottom = arena;
      limit = arena_limit;
    }
    top = start + size;
    return start;
  }

  TWIN_FUNCTION void spend(long count) { steps += count; }
  TWIN_FUNCTION void check_steps() { error = steps > most_steps ? fatal : error; }

  TWIN_FUNCTION static bool explaining() { return true; }
  TWIN_FUNCTION bool failed() const { return error != 0; }
  TWIN_FUNCTION bool failed_fatally() const { return error < 0; }
  TWIN_FUNCTION void fail(long number) { error = number; }
  TWIN_FUNCTION void describe(Text, Text text) { message = text; }
  TWIN_FUNCTION static void locate(Text) {}
  TWIN_FUNCTION void restore_error(Failure saved) { error = saved.number, message = saved.message; }
  TWIN_FUNCTION static bool error_is(Failure saved, long number) { return saved.number == number; }
  TWIN_FUNCTION static Text message_of(Failure saved) { return saved.message; }
  TWIN_FUNCTION Failure take_error() {
    const Failure saved{error, message};
    error = 0;
    return saved;
  }

  TWIN_FUNCTION Text constant(long at, int size, bool ascii) {
    return {constants + at, size, ascii};
  }
  TWIN_FUNCTION static long size(Text text) { return text.size; }
  TWIN_FUNCTION static bool is_ascii(Text text) { return text.ascii; }
  TWIN_FUNCTION static Text as_str(Text text, bool ascii) { return {text.data, text.size, ascii}; }
  TWIN_FUNCTION static Byte* place(Text text, long at, [[maybe_unused]] long size) {
    TWIN_CHECK(0 <= at && 0 <= size && at + size <= text.size);
    return text.data + at;
  }
  TWIN_FUNCTION static long byte_at(Text text, long at) { return *place(text, at, 1); }
  TWIN_FUNCTION static void store(Text text, long at, long byte) {
    *place(text, at, 1) = Byte(byte);
  }
  TWIN_FUNCTION static Text view(Text text, long start, long stop) {
    return {place(text, start, stop - start), int(stop - start), text.ascii};
  }
  TWIN_FUNCTION static long word32(Text text, long index) {
    return *reinterpret_cast<unsigned*>(place(text, 4 * index, 4));
  }
  TWIN_FUNCTION static long word64(Text text, long index) {
    return *reinterpret_cast<long*>(place(text, 8 * index, 8));
  }
  TWIN_FUNCTION static void store32(Text text, long index, long word) {
    *reinterpret_cast<unsigned*>(place(text, 4 * index, 4)) = unsigned(word);
  }
  TWIN_FUNCTION static long copy(Text into, long at, Text text) {
    Byte* target = place(into, at, text.size);
    for (int i = 0; i < text.size; ++i) target[i] = text.data[i];
    return at + text.size;
  }
  TWIN_FUNCTION Text buffer(long size) { return {allocate(size, 4), int(size), false}; }
  TWIN_FUNCTION static long end_of_ink(Text text, long at) {
    while (at < text.size && static_cast<signed char>(text.data[at]) > 32) ++at;
    return at;
  }
  TWIN_FUNCTION static long end_of_marked(Text text, long at, Text marks, long first, long mark) {
    const Byte* table = place(marks, first, 256);
    int next = int(at);
    while (next < text.size && table[text.data[next]] == mark) ++next;
    return next;
  }
  TWIN_FUNCTION Text flip_letters(Text text, long first) {
    int at = 0;
    while (at < text.size && Byte(text.data[at] - first) >= 26) ++at;
    if (at == text.size) return text;
    const Text made = buffer(text.size);
    for (at = 0; at < text.size && made.data; ++at) {
      made.data[at] = text.data[at] ^ (Byte(text.data[at] - first) < 26 ? 32 : 0);
    }
    return made;
  }
  /// In place if it is the latest text, so that `s += piece` in a loop is not quadratic.
  TWIN_FUNCTION Text extended(Text text, long extra) {
    if (text.data >= bottom && text.data + text.size == top && extra <= limit - top) {
      top += extra;
      spend(extra >> 3);
      return {text.data, int(text.size + extra), false};
    }
    const Text made = buffer(text.size + extra);
    if (!failed()) copy(made, 0, text);
    return made;
  }

  TWIN_FUNCTION Items new_list(long room) {
    const auto made = reinterpret_cast<Items>(allocate((1 + room) * sizeof(Any), sizeof(Any)));
    if (made) *made = {reinterpret_cast<Any*>(made) + 1, 0, int(room)};
    return made;
  }
  TWIN_FUNCTION Items new_tuple(long count) {
    const Items made = new_list(count);
    if (made) made->count = int(count);
    return made;
  }
  TWIN_FUNCTION Items new_hashed(long count) { return new_tuple(count); }
  TWIN_FUNCTION Items new_record(long count) { return new_tuple(count); }
  TWIN_FUNCTION static long count(Items items) { return items->count; }
  TWIN_FUNCTION static void shrink(Items items, long count) { items->count = int(count); }
  TWIN_FUNCTION static Any& item(Items items, long at) {
    TWIN_CHECK(0 <= at && at < items->count);
    return items->items[at];
  }
  TWIN_FUNCTION static void put(Items items, long at, Any value) { item(items, at) = value; }
  TWIN_FUNCTION void push(Items items, Any value) {
    if (items->count < items->room || grow(items)) items->items[items->count++] = value;
  }
  TWIN_FUNCTION bool grow(Items items) {
    if (reinterpret_cast<Byte*>(items->items + items->room) == top && limit - top >= 16) {
      top += sizeof(Any);
      return ++items->room;
    }
    const long room = items->room < 4 ? 8 : 2L * items->room;
    const auto moved = reinterpret_cast<Any*>(allocate(room * sizeof(Any), sizeof(Any)));
    if (!moved) return false;
    for (int i = 0; i < items->count; ++i) moved[i] = items->items[i];
    *items = {moved, items->count, int(room)};
    return true;
  }

  TWIN_FUNCTION static Any box(Tag tag, long word) { return {word, 0, false, tag}; }
  TWIN_FUNCTION static Any box(Tag tag, Text text) {
    return {reinterpret_cast<long>(text.data), text.size, text.ascii, tag};
  }
  TWIN_FUNCTION static Any none() { return box(Tag::none, 0); }
  TWIN_FUNCTION static Any unbound() { return box(Tag::unbound, 0); }
  TWIN_FUNCTION static bool is_none(Any x) { return x.tag == Tag::none; }
  TWIN_FUNCTION static bool is_unbound(Any x) { return x.tag == Tag::unbound; }

#define TWIN_BOXED(name, kind, Type, boxing, ...)                                \
  TWIN_FUNCTION static bool is_##name(Any x) { return x.tag == Tag::kind; }      \
  TWIN_FUNCTION static Any box_##name(Type x) { return box(Tag::kind, boxing); } \
  TWIN_FUNCTION static Type unbox_##name(Any x) {                                \
    TWIN_CHECK(is_##name(x));                                                    \
    return __VA_ARGS__;                                                          \
  }
  TWIN_BOXED(bool, boolean, bool, long(x), x.word != 0)
  TWIN_BOXED(int, integer, long, x, x.word)
  TWIN_BOXED(float, real, double, to_bits(x), from_bits(x.word))
  TWIN_BOXED(str, str, Text, x, {reinterpret_cast<Byte*>(x.word), x.size, x.ascii})
  TWIN_BOXED(bytes, bytes, Text, x, {reinterpret_cast<Byte*>(x.word), x.size, x.ascii})
  TWIN_BOXED(list, list, Items, reinterpret_cast<long>(x), reinterpret_cast<Items>(x.word))
  TWIN_BOXED(tuple, tuple, Items, reinterpret_cast<long>(x), reinterpret_cast<Items>(x.word))
  TWIN_BOXED(hashed, hashed, Items, reinterpret_cast<long>(x), reinterpret_cast<Items>(x.word))
  TWIN_BOXED(record, record, Items, reinterpret_cast<long>(x), reinterpret_cast<Items>(x.word))
  TWIN_BOXED(date, date, long, x, x.word)
  TWIN_BOXED(span, span, long, x, x.word)

  TWIN_FUNCTION static long from_bool(bool flag) { return flag; }
  TWIN_FUNCTION static long wrapping_add(Unsigned a, Unsigned b) { return long(a + b); }
  TWIN_FUNCTION static long wrapping_sub(Unsigned a, Unsigned b) { return long(a - b); }
  TWIN_FUNCTION static long wrapping_mul(Unsigned a, Unsigned b) { return long(a * b); }
  TWIN_FUNCTION static long wrapping_shl(Unsigned a, long bits) { return long(a << bits); }
  TWIN_FUNCTION static long rotated32(unsigned word, int bits) {
    return word << bits | word >> (32 - bits);
  }
  TWIN_FUNCTION static double to_float(long a) { return double(a); }
  TWIN_FUNCTION static long to_int(double x) { return long(x); }
#ifdef __CUDACC__
  TWIN_FUNCTION static long high_product(long a, long b) { return __mul64hi(a, b); }
  TWIN_FUNCTION static long to_bits(double x) { return __double_as_longlong(x); }
  TWIN_FUNCTION static double from_bits(long bits) { return __longlong_as_double(bits); }
#else
  static long high_product(long a, long b) { return long(__int128(a) * b >> 64); }
  static long to_bits(double x) { return __builtin_bit_cast(long, x); }
  static double from_bits(long bits) { return __builtin_bit_cast(double, bits); }
#endif

#define TWIN_MATH(name)                                \
  template <class... Doubles>                          \
  TWIN_FUNCTION static double c_##name(Doubles... x) { \
    return ::name(x...);                               \
  }
  // clang-format off
  TWIN_MATH(fabs) TWIN_MATH(floor) TWIN_MATH(rint) TWIN_MATH(copysign) TWIN_MATH(fmod)
  TWIN_MATH(sqrt) TWIN_MATH(pow) TWIN_MATH(exp) TWIN_MATH(expm1) TWIN_MATH(log) TWIN_MATH(log10)
  TWIN_MATH(log1p) TWIN_MATH(sin) TWIN_MATH(cos) TWIN_MATH(tan) TWIN_MATH(asin) TWIN_MATH(acos)
  TWIN_MATH(atan) TWIN_MATH(atan2) TWIN_MATH(sinh) TWIN_MATH(cosh) TWIN_MATH(tanh) TWIN_MATH(hypot)
  // clang-format on
};

}  // namespace twin::compiled
