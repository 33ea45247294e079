// The primitives that need no row: numbers, and texts that are there already. See ir/primitives/.
#pragma once

#include "portable.cuh"

namespace twin::compiled {

/// A span is a size, whether it is ASCII, a start, and whether it has a header: 31, 1, 31, 1 bits.
struct StringViews {
  static constexpr Unsigned each_byte = 0x0101010101010101, top_bits = 0x80 * each_byte;

  TWIN_FUNCTION static long span_of(int start, int size, bool ascii = false) {
    return long(Unsigned(unsigned(size) << 1 | ascii) << 32 | unsigned(start) << 1);
  }
  TWIN_FUNCTION static long size(long span) { return Unsigned(span) >> 33; }
  TWIN_FUNCTION static long start_of(long span) { return unsigned(span) >> 1; }
  TWIN_FUNCTION static bool is_ascii(long span) { return span >> 32 & 1; }
  TWIN_FUNCTION static bool has_header(long span) { return span & 1; }
  TWIN_FUNCTION static long with_header(long span) { return span | 1; }
  TWIN_FUNCTION static long behind(long span, long size) {
    return span_of(start_of(span) - 8, size);
  }
  TWIN_FUNCTION static long as_str(long span, bool ascii) {
    return span_of(start_of(span), size(span), ascii);
  }
  TWIN_FUNCTION static long view(long span, long start, long stop) {
    TWIN_CHECK(0 <= start && start <= stop && stop <= size(span));
    return span_of(start_of(span) + start, stop - start, is_ascii(span));
  }
  TWIN_FUNCTION static bool is_same_view(Byte* a, long one, Byte* b, long other) {
    return a == b && one == other;
  }

  TWIN_FUNCTION static Byte* place(Byte* memory, long span, long at, [[maybe_unused]] long count) {
    TWIN_CHECK(0 <= at && 0 <= count && at + count <= size(span));
    return memory + start_of(span) + at;
  }
  TWIN_FUNCTION static long byte_at(Byte* memory, long span, long at) {
    return *place(memory, span, at, 1);
  }
  TWIN_FUNCTION static void store(Byte* memory, long span, long at, long byte) {
    *place(memory, span, at, 1) = Byte(byte);
  }
  TWIN_FUNCTION static long word32(Byte* memory, long span, long index) {
    return *reinterpret_cast<unsigned*>(place(memory, span, 4 * index, 4));
  }
  TWIN_FUNCTION static long word64(Byte* memory, long span, long index) {
    return *reinterpret_cast<long*>(place(memory, span, 8 * index, 8));
  }
  TWIN_FUNCTION static long eight_bytes(Byte* memory, long span, long at) {
    const int left = size(span) - at;
    return word_at(place(memory, span, at, 1), left) & ~0UL >> 8 * (left < 8 ? 8 - left : 0);
  }
  TWIN_FUNCTION static void store32(Byte* memory, long span, long index, long word) {
    *reinterpret_cast<unsigned*>(place(memory, span, 4 * index, 4)) = unsigned(word);
  }

  TWIN_FUNCTION static void overwrite(Byte* memory, long span, long index, long word) {
    store32(memory, span, 2 * index, word), store32(memory, span, 2 * index + 1, word >> 32);
  }

  /// Puts change(word) for each word of the source, in whole words wherever the target has them.
  template <class Change>
  TWIN_FUNCTION static void copy_words(Byte* target, const Byte* source, int size, Change change) {
    for (int at = 0; at < size;) {
      const int left = size - at, to_a_word = 8 - (reinterpret_cast<Unsigned>(target + at) & 7);
      Unsigned word = change(word_at(source + at, left));
      if (left >= 8 && to_a_word == 8) {
        *reinterpret_cast<Unsigned*>(target + at) = word;
        at += 8;
        continue;
      }
      const int end = at + (left < to_a_word ? left : to_a_word);
      for (; at < end; ++at, word >>= 8) target[at] = Byte(word);
    }
  }
  TWIN_FUNCTION static void copy_bytes(Byte* target, const Byte* source, int size) {
    copy_words(target, source, size, [](Unsigned word) { return word; });
  }
  TWIN_FUNCTION static long copy(Byte* into, long room, long at, Byte* memory, long span) {
    copy_bytes(place(into, room, at, size(span)), memory + start_of(span), size(span));
    return at + size(span);
  }
  TWIN_FUNCTION static void copy_flipped(Byte* into, long room, Byte* memory, long span,
                                         long first) {
    const Unsigned from = (128 - first) * each_byte, past = (102 - first) * each_byte;
    copy_words(place(into, room, 0, size(span)), memory + start_of(span), size(span),
               [=](Unsigned word) {
                 const Unsigned low = word & ~top_bits;
                 return word ^ ((low + from) & ~(low + past) & ~word & top_bits) >> 2;
               });
  }

  /// `ends(word)` has the top bit of the first byte that ends the run, and of no byte before it.
  template <class Ends>
  TWIN_FUNCTION static long skip(Byte* memory, long span, int at, Ends ends) {
    const Byte* text = memory + start_of(span);
    const int end = size(span);
    for (; at < end; at += 8) {
      if (const Unsigned found = ends(word_at(text + at, end - at)) & top_bits) {
        at += lowest_bit(found) >> 3;
        break;
      }
    }
    return at < end ? at : end;
  }
  TWIN_FUNCTION static long skip_ascii(Byte* memory, long span, long at) {
    return skip(memory, span, at, [](Unsigned word) { return word; });
  }
  TWIN_FUNCTION static long skip_graphic(Byte* memory, long span, long at) {
    return skip(memory, span, at, [](Unsigned word) { return word | (word - 33 * each_byte); });
  }
  TWIN_FUNCTION static long skip_word(Byte* memory, long span, long at) {
    return skip(memory, span, at, [](Unsigned word) {
      const Unsigned low = word & ~top_bits, is_c2 = ~((low ^ 0x42 * each_byte) + ~top_bits);
      const Unsigned is_e1_to_e3 = (low + 0x1F * each_byte) & ~(low + 0x1C * each_byte);
      return ~(word | (low + 0x5F * each_byte)) | (word & (is_c2 | is_e1_to_e3));
    });
  }
  TWIN_FUNCTION static long skip_others(Byte* memory, long span, long at, long byte) {
    return skip(memory, span, at, [=](Unsigned word) {
      return ((word ^ byte * each_byte) - each_byte) & ~(word ^ byte * each_byte);
    });
  }
  TWIN_FUNCTION static long skip_marked(Byte* memory, long span, long from, Byte* tables,
                                        long marks, long first, long mark) {
    const Byte *text = memory + start_of(span), *table = place(tables, marks, first, 256);
    int at = from;
    while (at < int(size(span)) && table[text[at]] == Byte(mark)) ++at;
    return at;
  }
  TWIN_FUNCTION static long count_characters(Byte* memory, long span) {
    const int end = size(span);
    int count = end;
    for (int at = 0; at < end; at += 8) {
      const Unsigned word = word_at(memory + start_of(span) + at, end - at);
      const Unsigned tails = word & ~(word << 1) & top_bits;
      count -= count_bits(end - at < 8 ? tails << 8 * (8 - (end - at)) : tails);
    }
    return count;
  }
};

struct Numbers {
  TWIN_FUNCTION static long from_bool(bool flag) { return flag; }
  TWIN_FUNCTION static long wrapping_add(Unsigned a, Unsigned b) { return long(a + b); }
  TWIN_FUNCTION static long wrapping_sub(Unsigned a, Unsigned b) { return long(a - b); }
  TWIN_FUNCTION static long wrapping_mul(Unsigned a, Unsigned b) { return long(a * b); }
  TWIN_FUNCTION static long wrapping_shl(Unsigned a, long bits) {
    return bits < 64 ? long(a << bits) : 0;
  }
  TWIN_FUNCTION static long floor_mod(long a, long b) {
    const long rest = b == -1 ? 0 : a % b;
    return rest != 0 && (rest ^ b) < 0 ? rest + b : rest;
  }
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
