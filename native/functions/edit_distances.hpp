// levenshtein, osa_distance, fuzz_ratio and hamming. Levenshtein's option is its threshold, or -1.
#pragma once

#include "drivers/bit_parallel.hpp"

namespace twin {

/// One column of the table of distances, as the cells that are one more and one less than the cell
/// above (Myers, 1999; with swaps, Hyyrö, 2003).
template <class Word, bool Swaps>
struct Edits {
  /// A carry's bits: the cell at the border is not one more than its left neighbour, it is one
  /// less, and a swap may cross the border.
  TWIN_INLINE uint32_t step(Word matches, uint32_t carry, int) {
    constexpr int top = bits_in<Word> - 1;
    const Word seeds = matches | (carry >> 1 & 1), swappable = ~level & matches;
    level = (((seeds & more) + more) ^ more) | seeds | less;
    if constexpr (Swaps) level |= (swappable << 1 | carry >> 2) & matches_before;
    matches_before = matches;
    const Word rising = less | ~(level | more), falling = level & more;
    const Word rose = rising << 1 | (~carry & 1), fell = falling << 1 | (carry >> 1 & 1);
    more = fell | ~(level | rose);
    less = rose & level;
    return static_cast<uint32_t>(~rising >> top | falling >> top << 1 |
                                 (Swaps ? swappable >> top << 2 : 0));
  }

  TWIN_INLINE int32_t total() const {
    return count_bits(more & inside) - count_bits(less & inside);
  }

  Word inside, more = ~Word{0}, less = 0;
  Word level = 0;  // the cells that equal the one above and to the left
  Word matches_before = 0;
};

template <class Word>
using PlainEdits = Edits<Word, false>;
template <class Word>
using SwapEdits = Edits<Word, true>;

struct Distance {
  TWIN_INLINE int32_t operator()(int32_t total, int64_t, int64_t columns) const {
    const auto distance = static_cast<int32_t>(total + columns);
    return threshold >= 0 && distance > threshold ? -1 : distance;
  }

  int64_t threshold = -1;
};

/// Stands in for Spark's own function, which has no limit of size. See SparkLevenshtein.java.
struct SparkLevenshtein : BitParallel<PlainEdits, Distance> {};

/// Whether the text may end in a character that Spark would read on past the text's padding.
TWIN_INLINE bool may_be_overread(Bytes text) {
  const int64_t padded = (text.size + 7) & ~int64_t{7};
  for (int64_t at = greater<int64_t>(padded - 3, 0); at < text.size; ++at) {
    if (at + 1 + (text[at] >= 0xC2) + (text[at] >= 0xE0) + (text[at] >= 0xF0) > padded) return true;
  }
  return false;
}

TWIN_INLINE bool leaves_to_caller(const SparkLevenshtein&, Bytes a, Bytes b) {
  return a.size * b.size > SparkLevenshtein::most_cells || may_be_overread(a) || may_be_overread(b);
}

/// The longest common subsequence, which grows at each clear bit (Hyyrö, 2004).
template <class Word>
struct Common {
  TWIN_INLINE uint32_t step(Word matches, uint32_t carry, int) {
    const Word found = unused & matches, partial = unused + found, sum = partial + carry;
    unused = sum | (unused & ~matches);
    return partial < found || sum < partial;
  }

  TWIN_INLINE int32_t total() const { return count_bits(~unused & inside); }

  Word inside, unused = ~Word{0};
};

struct Ratio {
  TWIN_INLINE double operator()(int32_t common, int64_t a, int64_t b) const {
    return (1 - (a + b - 2.0 * common) / greater<int64_t>(a + b, 1)) * 100;
  }
};

struct Hamming {
  using Result = int32_t;
  static constexpr int64_t most_cells = INT64_MAX;
  static constexpr int scratch_words = 0;
  static constexpr bool has_quick = true;

  template <class Word>
  TWIN_INLINE Result quick(Bytes longer, Bytes shorter) const {
    return (*this)(Solo{}, longer, shorter, true, nullptr);
  }

  template <class Lanes, class Text>
  TWIN_INLINE Result operator()(Lanes lanes, Text longer, Text shorter, bool, uint32_t*) const {
    int32_t same = 0;
    for (int64_t i = lanes.lane; i < shorter.size; i += Lanes::width)
      same += longer[i] == shorter[i];
    return static_cast<int32_t>(longer.size) - lanes.sum(same);
  }
};

template <class Device>
twin_column levenshtein(Device& device) {
  return measure_pairs(device, BitParallel<PlainEdits, Distance>{{device.option(0, -1)}});
}

template <class Device>
twin_column spark_levenshtein(Device& device) {
  return measure_pairs(device, SparkLevenshtein{{{device.option(0, -1)}}});
}

template <class Device>
twin_column osa_distance(Device& device) {
  return measure_pairs(device, BitParallel<SwapEdits, Distance>{});
}

template <class Device>
twin_column fuzz_ratio(Device& device) {
  return measure_pairs(device, BitParallel<Common, Ratio>{});
}

template <class Device>
twin_column hamming(Device& device) {
  return measure_pairs(device, Hamming{});
}

}  // namespace twin
