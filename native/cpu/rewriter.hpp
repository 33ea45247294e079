// The passes of drivers/rewrite.hpp on one host thread, a chunk after a chunk.
//
// One thread knows where each chunk's output goes, so it writes while it measures, into a buffer of
// a guessed size. It reads the text a second time only if the result outgrows that.
#pragma once

#include "cpu/avx2.hpp"
#include "drivers/rewrite.hpp"

namespace twin::cpu {

template <class Codec>
class Rewriter {
 public:
  Rewriter(const Call& call, const Codec& codec, const Strings& input)
      : call_(call), codec_(codec), input_(input), rows_(call.rows()) {
    out_.offsets = call.allocate<int32_t>(rows_ + 1);
    reserve(std::min(Codec::growth, 2) * int64_t{input.offsets[rows_] - input.offsets[0]});
  }

  int64_t measure(const RowModes& modes, const RowStatuses& verdicts, Verdict mark) const {
    int64_t row = 0;
    return pass(modes, [&](int64_t at, const Plan& plan) {
      if (plan.unusual) verdicts.report->unusual = 1;
      for (uint32_t faults = plan.faults; faults; faults &= faults - 1) {
        while (input_.offsets[row + 1] <= at + lowest_bit(faults)) ++row;
        verdicts.record(row, mark);
      }
    });
  }

  Written write(const RowModes& modes, bool, int64_t size) {
    if (size > capacity_) {
      reserve(size);
      pass(modes, [](int64_t, const Plan&) {});
    }
    return out_;
  }

 private:
  /// How far past its output a chunk may be written.
  static constexpr int slack = 16;

  /// What the rows say about the bytes of one chunk.
  struct Marks {
    uint32_t row_start = 0, live = ~0u, verbatim = 0;
  };

  void reserve(int64_t size) {
    capacity_ = std::min(size, max_size);
    out_.bytes = call_.allocate<uint8_t>(capacity_ + slack);
  }

  /// The marks of the chunk at `at`. `row` moves on to the first row that reaches past it.
  Marks mark(int64_t at, const RowModes& modes, int64_t& row) const {
    Marks marks;
    for (; row < rows_; ++row) {
      const int64_t begin = input_.offsets[row] - at, end = input_.offsets[row + 1] - at;
      if (begin >= 0) marks.row_start |= 1u << begin;
      if (const RowModes::Mode mode = modes[row]; mode != RowModes::normal) {
        const uint32_t covered = bits_below(end) & ~bits_below(begin);
        if (mode == RowModes::skipped) marks.live &= ~covered;
        if (mode == RowModes::verbatim) marks.verbatim |= covered;
      }
      if (end >= chunk_size) return marks;
    }
    marks.live &= bits_below(input_.offsets[rows_] - at);
    return marks;
  }

  /// Shows each chunk's plan to `inspect`, writes as much as fits, and returns the whole size.
  template <class Inspect>
  int64_t pass(const RowModes& modes, Inspect inspect) const {
    int64_t total = 0;
    // A copy, so that the compiler need not reload its fields after each byte that is stored.
    with_best_instructions([&](auto set) { total = Rewriter(*this).pass(set, modes, inspect); });
    return total;
  }

  template <class Set, class Inspect>
  int64_t pass(Set set, const RowModes modes, Inspect inspect) const {
    const int64_t begin = input_.offsets[0], end = input_.offsets[rows_];
    int64_t size = 0, marked_row = 0, row = 0;
    Chunk chunk = load_chunk(input_.bytes, begin, begin, end);
    Planes before{}, own = to_planes(chunk);
    Marks marks_before, marks = mark(begin, modes, marked_row);
    for (int64_t at = begin; at <= end; at += chunk_size) {
      const Chunk next = load_chunk(input_.bytes, at + chunk_size, begin, end);
      const Planes after = to_planes(next);
      const Marks marks_after = mark(at + chunk_size, modes, marked_row);
      const Context context{Window::of(before, own, after),
                            widen(marks_before.row_start, marks.row_start, marks_after.row_start),
                            widen(marks_before.verbatim, marks.verbatim, marks_after.verbatim)};
      const Plan plan = codec_.template plan<true>(context).only(marks.live);
      inspect(at, plan);

      const int64_t grown = size + plan.widths.size();
      if (grown <= capacity_) {
        const ByteRewrite spelling = codec_.spell(context, chunk);
        if (plan.replaced) {
          write_chunk<Codec, true>(spelling, plan, out_.bytes + size);
        } else {
          write_valid<Codec>(set, spelling, plan, out_.bytes + size);
        }
        for (; row <= rows_ && input_.offsets[row] < at + chunk_size; ++row) {
          const uint32_t earlier = (1u << (input_.offsets[row] - at)) - 1;
          out_.offsets[row] = static_cast<int32_t>(size + plan.widths.size(earlier));
        }
      }
      size = grown;
      chunk = next, before = own, own = after, marks_before = marks, marks = marks_after;
    }
    return size;
  }

  const Call& call_;
  Codec codec_;
  Strings input_;
  int64_t rows_;
  int64_t capacity_ = 0;
  Written out_{};
};

}  // namespace twin::cpu
