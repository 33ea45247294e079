// The two inner steps that pay for x86 vector instructions, and the choice at run time between
// those and the portable ones.
#pragma once

#include <array>
#include <cstdlib>
#include <string_view>

#include "drivers/rewrite.hpp"
#include "drivers/vectors.hpp"

#ifdef __x86_64__
#include <immintrin.h>
#endif

namespace twin::cpu {

/// TWINUDF_INSTRUCTIONS=portable or avx2 forgoes newer ones, so that tests reach every version.
inline std::string_view instruction_limit() {
  const char* limit = std::getenv("TWINUDF_INSTRUCTIONS");
  return limit ? limit : "";
}

struct Portable {};

template <class Codec>
void write_valid(Portable, const ByteRewrite& spelling, const Plan& plan, uint8_t* out) {
  write_chunk<Codec, false>(spelling, plan, out);
}

template <class Pairs, class T>
typename Pairs::Sums sum_pair(Portable, Span<T> a, Span<T> b, int64_t size) {
  return lane_sums<1, typename Pairs::Sums>(a, b, size, 0);
}

#ifdef __x86_64__

#define TWIN_AVX2 __attribute__((target("avx2,bmi,bmi2,popcnt")))

struct Avx2 {};

using Shuffle = std::array<uint8_t, 16>;

/// For each mask of eight bytes, the shuffle that moves those bytes to the front.
inline constexpr auto keep_shuffles = [] {
  std::array<Shuffle, 256> table{};
  for (int mask = 0; mask < 256; ++mask) {
    for (uint8_t i = 0, size = 0; i < 8; ++i) {
      if (mask >> i & 1) table[mask][size++] = i;
    }
  }
  return table;
}();

/// For four bytes, by which are written (low half) and which are escaped (high half), the shuffle
/// that spells them from four words: alone, second, third and the escape mark.
inline constexpr auto escape_shuffles = [] {
  std::array<Shuffle, 256> table{};
  for (int masks = 0; masks < 256; ++masks) {
    for (uint8_t i = 0, size = 0; i < 4; ++i) {
      if (masks >> (i + 4) & 1) {
        for (const int word : {3, 1, 2}) table[masks][size++] = word * 4 + i;
      } else if (masks >> i & 1) {
        table[masks][size++] = i;
      }
    }
  }
  return table;
}();

TWIN_AVX2 inline __m128i load16(const void* source) {
  return _mm_loadu_si128(static_cast<const __m128i*>(source));
}

TWIN_AVX2 inline void store_shuffled(uint8_t* out, __m128i bytes, const Shuffle& shuffle) {
  _mm_storeu_si128(reinterpret_cast<__m128i*>(out), _mm_shuffle_epi8(bytes, load16(&shuffle)));
}

template <class Codec>
TWIN_AVX2 void write_valid(Avx2, const ByteRewrite& spelling, const Plan& plan, uint8_t* out) {
  uint32_t one = plan.widths.one, three = plan.widths.three;
  TWIN_UNROLL
  for (int word = 0; word < 8; word += 4) {
    const __m128i alone = load16(spelling.alone.word + word);
    if constexpr (Codec::growth == 1) {
      for (const __m128i eight : {alone, _mm_srli_si128(alone, 8)}) {
        store_shuffled(out, eight, keep_shuffles[one & 0xFF]);
        out += count_bits(one & 0xFF);
        one >>= 8;
      }
    } else {
      __m128 groups[4] = {_mm_castsi128_ps(alone),
                          _mm_castsi128_ps(load16(spelling.second.word + word)),
                          _mm_castsi128_ps(load16(spelling.third.word + word)),
                          _mm_castsi128_ps(_mm_set1_epi8(escape_mark))};
      _MM_TRANSPOSE4_PS(groups[0], groups[1], groups[2], groups[3]);
      TWIN_UNROLL
      for (const __m128 group : groups) {
        store_shuffled(out, _mm_castps_si128(group),
                       escape_shuffles[(one & 15) | (three & 15) << 4]);
        out += count_bits(one & 15) + 2 * count_bits(three & 15);
        one >>= 4, three >>= 4;
      }
    }
  }
}

/// Sums in double precision keep too few loads in flight for memory, so they ask for what follows.
inline void prefetch(const void* at) {
  constexpr uintptr_t ahead = 2048;
  __builtin_prefetch(reinterpret_cast<const void*>(reinterpret_cast<uintptr_t>(at) + ahead));
}

using Quad = double __attribute__((vector_size(32)));

TWIN_AVX2 inline Quad load_quad(const float* at) { return _mm256_cvtps_pd(_mm_loadu_ps(at)); }

TWIN_AVX2 inline Quad load_quad(const double* at) { return _mm256_loadu_pd(at); }

/// The first `count` elements, and zeros, which change no sum.
TWIN_AVX2 inline Quad load_quad(const float* at, int count) {
  const __m128i wanted = _mm_cmpgt_epi32(_mm_set1_epi32(count), _mm_setr_epi32(0, 1, 2, 3));
  return _mm256_cvtps_pd(_mm_maskload_ps(at, wanted));
}

TWIN_AVX2 inline Quad load_quad(const double* at, int count) {
  return _mm256_maskload_pd(
      at, _mm256_cmpgt_epi64(_mm256_set1_epi64x(count), _mm256_setr_epi64x(0, 1, 2, 3)));
}

/// The last two folds of each of a function's sums.
template <class Sums, int Count>
TWIN_AVX2 Sums fold(const Quad (&quads)[Count]) {
  double folded[Count];
  TWIN_UNROLL
  for (int k = 0; k < Count; ++k) {
    const __m128d halves = _mm256_castpd256_pd128(quads[k]) + _mm256_extractf128_pd(quads[k], 1);
    folded[k] = halves[0] + halves[1];
  }
  Sums sums;
  std::memcpy(&sums, folded, sizeof sums);
  return sums;
}

/// The eight partial sums of drivers/vectors.hpp, as two vectors of four.
template <class Pairs, class T>
TWIN_AVX2 typename Pairs::Sums sum_pair(Avx2, Span<T> a, Span<T> b, int64_t size) {
  typename Pairs::template SumsOf<Quad> low{}, high{};
  int64_t i = 0;
  for (; i + partial_sums <= size; i += partial_sums) {
    prefetch(a.data + i), prefetch(b.data + i);
    low.add(load_quad(a.data + i), load_quad(b.data + i));
    high.add(load_quad(a.data + i + 4), load_quad(b.data + i + 4));
  }
  const int left = static_cast<int>(size - i);
  if (left > 0) low.add(load_quad(a.data + i, left), load_quad(b.data + i, left));
  if (left > 4) high.add(load_quad(a.data + i + 4, left - 4), load_quad(b.data + i + 4, left - 4));
  low += high;

  Quad quads[sizeof low / sizeof(Quad)];
  std::memcpy(quads, &low, sizeof low);
  return fold<typename Pairs::Sums>(quads);
}

/// Inlines all that `body` calls, and so compiles it for these instructions too.
template <class Body>
TWIN_AVX2 __attribute__((flatten)) void with_avx2(const Body& body) {
  body(Avx2{});
}

inline bool has_avx2() {
  static const bool usable = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2") &&
                             instruction_limit() != "portable";
  return usable;
}

#endif

/// Calls body(Avx2{}) or body(Portable{}).
template <class Body>
__attribute__((flatten)) void with_best_instructions(const Body& body) {
#ifdef __x86_64__
  if (has_avx2()) return with_avx2(body);
#endif
  body(Portable{});
}

}  // namespace twin::cpu
