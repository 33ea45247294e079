// jaro and jaro_winkler. Each character of the shorter string takes the first free one that equals
// it within reach in the longer, as Jaro.java does one by one.
#pragma once

#include "drivers/bit_parallel.hpp"

namespace twin {

/// Its carry says that the column has found a partner.
template <class Word>
struct JaroMatches {
  TWIN_INLINE uint32_t step(Word matches, uint32_t carry, int column) {
    window = window << 1 | (static_cast<uint32_t>(column - first + reach) <= 2u * reach);
    const Word found = matches & window & inside & ~taken & (Word{carry} - 1);
    taken |= found & (0 - found);
    return carry | (found != 0);
  }

  /// Also marks the characters that were taken.
  TWIN_INLINE int32_t total() const {
    for (int i = 0; i < count_bits(inside); ++i) marks[first + i] = taken >> i & 1;
    return count_bits(taken);
  }

  int32_t first, reach;
  Word inside;
  uint32_t* marks;
  Word taken = 0, window = low_bits<Word>(reach - first);
};

template <bool Winkler>
struct Jaro {
  using Result = double;
  static constexpr int64_t most_cells = int64_t{1} << 32;
  static constexpr int scratch_words = 1;
  static constexpr bool has_quick = true;

  template <class Word>
  TWIN_INLINE Result quick(Bytes longer, Bytes shorter) const {
    const int size = static_cast<int>(longer.size), reach = reach_of(size);
    const Positions<Word, true> positions(longer.data, size);
    const Word inside = low_bits<Word>(size);
    Word free = inside, paired = 0, window = low_bits<Word>(reach + 1);
    for (int j = 0; j < static_cast<int>(shorter.size); ++j) {
      const Word found = positions(shorter[j]) & window & free;
      free ^= found & (0 - found);
      paired |= Word{found != 0} << j;
      window = window << 1 | (j < reach);
    }
    const int common = count_bits(paired);
    int crossed = 0;
    for (Word taken = inside ^ free; paired; paired &= paired - 1, taken &= taken - 1) {
      crossed += longer[lowest_bit(taken)] != shorter[lowest_bit(paired)];
    }
    return score(longer, shorter, common, crossed);
  }

  template <class Lanes>
  TWIN_INLINE Result operator()(Lanes lanes, Characters longer, Characters shorter, bool ascii,
                                uint32_t* paired) const {
    uint32_t* const taken = paired + shorter.size;
    const int32_t common =
        sweep(lanes, longer, shorter, ascii, paired, [&](int32_t first, auto in) {
          return JaroMatches<decltype(in)>{first, reach_of(longer.size), in, taken};
        });
    int32_t crossed = 0;
    for (int64_t i = 0, j = 0; j < shorter.size; ++j) {
      if (!paired[j]) continue;
      while (!taken[i]) ++i;
      crossed += longer[i++] != shorter[j];
    }
    return score(longer, shorter, common, crossed);
  }

 private:
  TWIN_INLINE static int32_t reach_of(int64_t size) {
    return greater(static_cast<int32_t>(size / 2) - 1, 0);
  }

  template <class Text>
  TWIN_INLINE static double score(Text longer, Text shorter, double common, int32_t crossed) {
    if (common == 0) return longer.size == 0;
    const double jaro =
        (common / longer.size + common / shorter.size + (common - crossed / 2) / common) / 3;
    if (!Winkler || jaro <= 0.7) return jaro;
    int prefix = 0;
    while (prefix < 4 && prefix < shorter.size && longer[prefix] == shorter[prefix]) ++prefix;
    return jaro + prefix * 0.1 * (1 - jaro);
  }
};

template <bool Winkler, class Device>
twin_column jaro(Device& device) {
  return measure_pairs(device, Jaro<Winkler>{});
}

}  // namespace twin
