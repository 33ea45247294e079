// Compares each character of one string with a whole word's worth of the other's at once.
//
// The longer string is cut into blocks, a bit for each character. A block takes the characters of
// the shorter in turn, and hands a small carry to the next block. So the lanes of a group each hold
// a block, and each runs one step behind the lane before it.
#pragma once

#include <algorithm>
#include <utility>

#include "drivers/string_pairs.hpp"

namespace twin {

template <class Word>
constexpr int bits_in = 8 * sizeof(Word);

/// Bits 0 to n - 1, for any n.
template <class Word>
TWIN_INLINE Word low_bits(int n) {
  return n <= 0 ? 0 : n >= bits_in<Word> ? ~Word{0} : (Word{1} << n) - 1;
}

/// Where in a block a character stands. The bits past the block's end may be anything.
template <class Word, bool Ascii>
class Positions {
 public:
#ifdef __CUDA_ARCH__
  // A table for each thread would not fit in registers, and a word for each bit of a character
  // does.
  template <class T>
  TWIN_INLINE Positions(const T* block, int size) {
    for (int i = size - 1; i >= 0; --i) {
      const uint32_t character = block[i];
      TWIN_UNROLL
      for (int k = 0; k < bits; ++k) planes_[k] = planes_[k] << 1 | (character >> k & 1);
    }
  }

  TWIN_INLINE Word operator()(uint32_t character) const {
    Word same = ~Word{0};
    TWIN_UNROLL
    for (int k = 0; k < bits; ++k) same &= character >> k & 1 ? planes_[k] : ~planes_[k];
    return same;
  }

 private:
  static constexpr int bits = Ascii ? 7 : 32;
  Word planes_[bits] = {};
#else
  template <class T>
  TWIN_INLINE Positions(const T* block, int size) {
    for (int i = 0; i < size; ++i) {
      for (int k = 0; k < bytes; ++k) tables_[k][block[i] >> 8 * k & 0xFF] |= Word{1} << i;
    }
  }

  TWIN_INLINE Word operator()(uint32_t character) const {
    Word same = ~Word{0};
    for (int k = 0; k < bytes; ++k) same &= tables_[k][character >> 8 * k & 0xFF];
    return same;
  }

 private:
  static constexpr int bytes = Ascii ? 1 : 4;
  Word tables_[bytes][Ascii ? 128 : 256] = {};
#endif
};

/// start(first, inside) makes the block that has the characters from `first` on in the bits
/// `inside`. Its step(matches, carry, column) gives the next carry, and its total() is added up.
/// The first block's carries are 0, and the last one's are left in `carries`.
template <class Word, bool Ascii, class Lanes, class Start>
TWIN_INLINE int32_t sweep(Lanes lanes, Characters longer, Characters shorter, uint32_t* carries,
                          Start start) {
  const int columns = static_cast<int>(shorter.size), lane = Lanes::width > 1 ? lanes.lane : 0;
  for (int j = lane; j < columns; j += Lanes::width) carries[j] = 0;
  int32_t total = 0;
  for (int64_t strip = 0; strip < longer.size; strip += Lanes::width * bits_in<Word>) {
    lanes.sync();
    const int64_t first = lesser(strip + lane * bits_in<Word>, longer.size);
    const int size = static_cast<int>(lesser<int64_t>(longer.size - first, bits_in<Word>));
    const int last_lane = count_bits(lanes.which(size > 0)) - 1;
    const Positions<Word, Ascii> positions(longer.data + first, size);
    auto block = start(static_cast<int32_t>(first), low_bits<Word>(size));
    uint32_t carry = 0;
    for (int j = -lane; j < columns + last_lane - lane; ++j) {
      const uint32_t handed = lanes.from(lane - 1, carry);
      if (j < 0 || j >= columns || !size) continue;
      carry = block.step(positions(shorter[j]), lane ? handed : carries[j], j);
      if (lane == last_lane) carries[j] = carry;
    }
    total += block.total();
  }
  lanes.sync();
  return lanes.sum(total);
}

/// The same for ASCII on the host, where one block's steps wait for each other and three overlap.
template <class Start>
int32_t sweep_by_threes(Characters longer, Characters shorter, uint32_t* carries, Start start) {
  std::fill_n(carries, shorter.size, 0);
  int32_t total = 0;
  for (int64_t strip = 0; strip < longer.size; strip += 3 * 64) {
    const auto part = [&](int number) {
      const int64_t first = lesser(strip + number * 64, longer.size);
      const int size = static_cast<int>(lesser<int64_t>(longer.size - first, 64));
      return std::pair(Positions<uint64_t, true>(longer.data + first, size),
                       start(static_cast<int32_t>(first), low_bits<uint64_t>(size)));
    };
    const auto first = part(0), second = part(1), third = part(2);
    auto a = first.second, b = second.second, c = third.second;
    for (int j = 0; j < shorter.size; ++j) {
      const uint32_t character = shorter[j], from_a = a.step(first.first(character), carries[j], j);
      carries[j] = c.step(third.first(character), b.step(second.first(character), from_a, j), j);
    }
    total += a.total() + b.total() + c.total();
  }
  return total;
}

template <class Lanes, class Start>
TWIN_INLINE int32_t sweep(Lanes lanes, Characters longer, Characters shorter, bool ascii,
                          uint32_t* carries, Start start) {
  // Short words give work to more lanes of a warp, and long ones spare the host half its carries.
  using Word = std::conditional_t<Lanes::width == 1, uint64_t, uint32_t>;
#ifndef __CUDACC__
  if (ascii && longer.size > 2 * bits_in<Word>)
    return sweep_by_threes(longer, shorter, carries, start);
#endif
  return ascii ? sweep<Word, true>(lanes, longer, shorter, carries, start)
               : sweep<Word, false>(lanes, longer, shorter, carries, start);
}

/// A measure whose Finish takes the sum of its Blocks and the two lengths.
template <template <class> class Block, class Finish>
struct BitParallel {
  using Result = decltype(Finish()(0, 0, 0));
  static constexpr int64_t most_cells = int64_t{1} << 32;
  static constexpr int scratch_words = 1;
  static constexpr bool has_quick = true;

  template <class Word>
  TWIN_INLINE Result quick(Bytes longer, Bytes shorter) const {
    const int size = static_cast<int>(longer.size), columns = static_cast<int>(shorter.size);
    const Positions<Word, true> positions(longer.data, size);
    Block<Word> block{low_bits<Word>(size)};
    for (int j = 0; j < columns; ++j) block.step(positions(shorter[j]), 0, j);
    return finish(block.total(), size, columns);
  }

  template <class Lanes>
  TWIN_INLINE Result operator()(Lanes lanes, Characters longer, Characters shorter, bool ascii,
                                uint32_t* scratch) const {
    const auto start = [](int32_t, auto inside) { return Block<decltype(inside)>{inside}; };
    return finish(sweep(lanes, longer, shorter, ascii, scratch, start), longer.size, shorter.size);
  }

  Finish finish;
};

}  // namespace twin
