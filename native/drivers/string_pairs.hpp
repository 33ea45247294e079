// The driver for symmetric measures of two strings, by character.
//
// Rows are sifted by size, so that threads that run together have similar work, and a long row
// holds up only itself. Short ASCII gets a thread and no scratch, other short rows a thread, and
// the rest a group of lanes each.
//
// A measure provides:
//   Result, most_cells     its type, and the limit on the product of the two sizes
//   scratch_words          the scratch that it needs for each character of the two, and of two more
//   (lanes, longer, shorter, is_ascii, scratch) -> Result, in every lane
//   has_quick, quick<Word>(longer, shorter) -> Result, for ASCII with a bit of Word for each byte
#pragma once

#include "core/lanes.hpp"
#include "drivers/outcome.hpp"

namespace twin {

/// Each is its bytes in one word, which tells characters apart as well as their code points would.
using Characters = Span<uint32_t>;

TWIN_INLINE bool is_ascii(Bytes text, int first = 0, int step = 1) {
  uint32_t all = 0;
  for (int64_t i = first; i < text.size; i += step) all |= text[i];
  return all < 0x80;
}

/// As in Spark, a character's first byte gives its length.
template <class Lanes>
TWIN_INLINE Characters split_characters(Lanes lanes, Bytes text, bool ascii, uint32_t* into) {
  int64_t count = 0;
  if (ascii) {
    for (int64_t i = lanes.lane; i < text.size; i += Lanes::width) into[i] = text[i];
    count = text.size;
  }
  for (int64_t i = count; i < text.size; ++count) {
    uint32_t character = text[i++];
    const int rest =
        character > 0xF4 ? 0 : (character >= 0xC2) + (character >= 0xE0) + (character >= 0xF0);
    for (int k = 1; k <= rest && i < text.size; ++k) character |= uint32_t{text[i++]} << 8 * k;
    if (lanes.lane == 0) into[count] = character;
  }
  lanes.sync();
  return {into, count};
}

/// The result of a row that the caller must work out itself, as Twin.Partial in Java does.
constexpr int32_t left_to_caller = INT32_MIN;

/// A measure that leaves some rows to the caller overloads this.
template <class Measure>
TWIN_INLINE bool leaves_to_caller(const Measure&, Bytes, Bytes) {
  return false;
}

/// How many rows a pass has left for the next, and the most bytes in one.
struct DeferredRows {
  uint32_t count, longest;
};

/// One pass over the rows that the passes before it have left.
template <class Measure>
struct PairPass {
  struct Pair {
    int32_t row;
    Bytes longer, shorter;
    TWIN_INLINE int64_t size() const { return longer.size + shorter.size; }
  };

  /// The first pass settles the rows that are null or too long, and gives -1 for their number.
  TWIN_INLINE Pair operator[](int64_t i) const {
    const int32_t row = rows ? rows[i] : static_cast<int32_t>(i);
    const Bytes a = left[row], b = right[row];
    if (!rows) {
      const bool present = left.valid(row) && right.valid(row);
      if (present && leaves_to_caller(measure, a, b)) {
        results[row] = left_to_caller;
        return {-1, a, b};
      }
      if (!present || a.size * b.size > Measure::most_cells) {
        verdicts.record(row, present ? Verdict::failure : Verdict::value);
        results[row] = {};
        return {-1, a, b};
      }
    }
    return a.size < b.size ? Pair{row, b, a} : Pair{row, a, b};
  }

  TWIN_INLINE void leave(const Pair& pair) const {
    next_rows[take_next(&leftover->count)] = pair.row;
    raise_to(&leftover->longest, static_cast<uint32_t>(pair.size()));
  }

  Measure measure;
  Strings left, right;
  RowStatuses verdicts;
  typename Measure::Result* results;
  int64_t count, longest;
  const int32_t* rows = nullptr;
  int32_t* next_rows = nullptr;
  DeferredRows* leftover = nullptr;
};

/// Has `run` make the pass, and moves on to the rows that it leaves.
template <class Device, class Pass, class Run>
void sift(Device& device, Pass& pass, Run run) {
  if (pass.count == 0) return;
  pass.next_rows = device.template allocate<int32_t>(pass.count);
  pass.leftover = device.template allocate<DeferredRows>(1);
  device.fill(pass.leftover, 0, sizeof(DeferredRows));
  run();
  const DeferredRows leftover = device.read(pass.leftover);
  pass.rows = pass.next_rows, pass.count = leftover.count, pass.longest = leftover.longest;
}

template <class Word, class Device, class Measure>
void quick_pass(Device& device, PairPass<Measure> pass) {
  device.template for_each_group<Solo>(pass.count, [=] TWIN_HD(Solo, int64_t i) {
    const auto pair = pass[i];
    if (pair.row < 0) return;
    const bool fits = pair.longer.size <= static_cast<int>(8 * sizeof(Word));
    if (!fits || !is_ascii(pair.longer) || !is_ascii(pair.shorter)) return pass.leave(pair);
    pass.results[pair.row] = pass.measure.template quick<Word>(pair.longer, pair.shorter);
  });
}

/// Takes the rows of up to `size` bytes. Each group of lanes has its scratch, and does many rows.
template <class Lanes, class Device, class Measure>
void full_pass(Device& device, PairPass<Measure> pass, int64_t size) {
  constexpr int64_t scratch_budget = 32 << 20;  // words
  const int64_t words = (std::min(size, pass.longest) + 2) * (1 + Measure::scratch_words);
  const int64_t groups = std::max<int64_t>(
      std::min({pass.count, Device::threads / Lanes::width, scratch_budget / words}), 1);
  uint32_t* scratch = device.template allocate<uint32_t>(groups * words);
  device.template for_each_group<Lanes>(groups, [=] TWIN_HD(Lanes lanes, int64_t group) {
    for (int64_t i = group; i < pass.count; i += groups) {
      const auto pair = pass[i];
      if (pair.row < 0) continue;
      if (pair.size() > size) {
        if (lanes.lane == 0) pass.leave(pair);
        continue;
      }
      const bool ascii = !lanes.which(!is_ascii(pair.longer, lanes.lane, Lanes::width) ||
                                      !is_ascii(pair.shorter, lanes.lane, Lanes::width));
      uint32_t* const mine = scratch + group * words;
      const Characters a = split_characters(lanes, pair.longer, ascii, mine);
      const Characters b = split_characters(lanes, pair.shorter, ascii, mine + a.size);
      const auto result = pass.measure(lanes, a.size < b.size ? b : a, a.size < b.size ? a : b,
                                       ascii, mine + a.size + b.size);
      if (lanes.lane == 0) pass.results[pair.row] = result;
      lanes.sync();
    }
  });
}

template <class Device, class Measure>
twin_column measure_pairs(Device& device, Measure measure) {
  using Result = typename Measure::Result;
  using Group = typename Device::Group;
  constexpr int64_t for_a_thread = 192, for_a_group = 4096, growth = 16;  // bytes in a pair
  const Strings left(device.column(0)), right(device.column(1));
  PairPass<Measure> pass{measure,
                         left,
                         right,
                         RowStatuses(device, left, right),
                         device.template allocate<Result>(device.rows()),
                         device.rows(),
                         INT64_MAX};
  if constexpr (Measure::has_quick) {
    if constexpr (Group::width > 1) sift(device, pass, [&] { quick_pass<uint32_t>(device, pass); });
    sift(device, pass, [&] { quick_pass<uint64_t>(device, pass); });
  }
  sift(device, pass, [&] { full_pass<Solo>(device, pass, for_a_thread); });
  const uint8_t* validity = pass.verdicts.finish(device);
  for (int64_t size = for_a_group; pass.count; size *= growth) {
    sift(device, pass, [&] { full_pass<Group>(device, pass, size); });
  }
  return make_column(type_of<Result>(), device.rows(), validity, pass.results);
}

}  // namespace twin
