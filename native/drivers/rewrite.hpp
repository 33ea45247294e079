// The driver for string functions in which each output byte depends only on nearby input bytes.
// Work is divided by bytes, not rows, so that one long row costs no more than many short ones.
//
// A codec provides:
//   plan<Validate>(Context) -> Plan   how many bytes each byte of a chunk becomes
//   spell(Context, Chunk) -> ByteRewrite   those bytes
//   replacement()   the 3 * growth bytes that stand for U+FFFD
//   on_fault    the verdict for a row with a fault; Verdict::value keeps the row as it is
//   growth      3 if a byte of valid text can become an escape, else 1
// Without Validate, plan may assume valid UTF-8.
#pragma once

#include <optional>

#include "core/chunk.hpp"
#include "drivers/outcome.hpp"

namespace twin {

/// A chunk's text, and what the rows say about its bytes.
struct Context {
  Window text;
  Mask row_start;
  Mask verbatim;  // bytes of rows that had a fault and are kept
};

/// The output of a chunk, with a bit for each input byte.
struct Widths {
  uint32_t one;    // becomes at least 1 byte
  uint32_t three;  // at least 3
  uint32_t nine;   // 9

  /// The output size of the input bytes in `mask`.
  TWIN_INLINE int size(uint32_t mask = ~0u) const {
    return count_bits(one & mask) + 2 * count_bits(three & mask) + 6 * count_bits(nine & mask);
  }
};

struct Plan {
  Widths widths;
  uint32_t replaced;  // becomes U+FFFD
  uint32_t damaged;   // is part of invalid UTF-8
  uint32_t faults;    // makes its row malformed
  uint32_t unusual;   // cannot be decided from a window

  /// Drops the bytes that belong to another tile or to a null row.
  TWIN_INLINE Plan only(uint32_t live) const {
    return {{widths.one & live, widths.three & live, widths.nine & live},
            replaced & live,
            damaged & live,
            faults & live,
            unusual & live};
  }
};

/// What each byte becomes: `alone`, or an escape of `escape_mark`, `second` and `third`.
struct ByteRewrite {
  Chunk alone, second, third;
};

constexpr uint8_t escape_mark = '%';

struct Written {
  int32_t* offsets;
  uint8_t* bytes;
};

/// Stores `byte` if `wanted`. The host stores it regardless, which spares it a branch: what comes
/// next overwrites it. On the GPU, what comes next belongs to another thread.
TWIN_INLINE void put_if([[maybe_unused]] bool wanted, uint8_t* at, uint8_t byte) {
#ifdef __CUDA_ARCH__
  if (!wanted) return;
#endif
  *at = byte;
}

/// Writes a chunk's output. Without Replace, the plan has no U+FFFD.
template <class Codec, bool Replace>
TWIN_INLINE void write_chunk(const ByteRewrite& spelling, const Plan& plan, uint8_t* out) {
  TWIN_UNROLL
  for (int i = 0; i < chunk_size; ++i) {
    if (Replace && plan.replaced >> i & 1) {
      for (int k = 0; k < 3 * Codec::growth; ++k) *out++ = Codec::replacement()[k];
      continue;
    }
    const bool wanted = plan.widths.one >> i & 1;
    const bool escaped = Codec::growth > 1 && plan.widths.three >> i & 1;
    put_if(wanted, out, escaped ? escape_mark : spelling.alone[i]);
    if constexpr (Codec::growth > 1) {
      put_if(escaped, out + 1, spelling.second[i]);
      put_if(escaped, out + 2, spelling.third[i]);
    }
    out += wanted + 2 * escaped;
  }
}

/// How a pass treats each row.
struct RowModes {
  enum Mode { normal, skipped, verbatim };

  TWIN_INLINE Mode operator[](int64_t row) const {
    if (!input.valid(row)) return skipped;
    return !sound || test_bit(sound, row) ? normal : when_faulty;
  }

  Rows input;
  const uint8_t* sound = nullptr;  // once known: the rows with no fault
  Mode when_faulty = skipped;
};

/// The rewritten column, or nothing if some row is unusual.
template <class Device, class Codec>
std::optional<twin_column> rewrite(Device& device, const Codec& codec, const Strings& input) {
  auto passes = device.rewriter(codec, input);
  const RowStatuses verdicts(device, input);
  const Verdict mark = codec.on_fault == Verdict::failure ? Verdict::failure : Verdict::null;
  RowModes modes{input};

  int64_t size = passes.measure(modes, verdicts, mark);
  const Report report = device.read(verdicts.report);
  if (report.unusual) return std::nullopt;
  report.throw_if_failed();
  const bool keeps = codec.on_fault == Verdict::value;
  if (report.nulled) {
    modes.sound = verdicts.bitmap();
    modes.when_faulty = keeps ? RowModes::verbatim : RowModes::skipped;
    size = passes.measure(modes, verdicts, mark);
  }
  require_string_fits(size);

  const auto [offsets, bytes] = passes.write(modes, report.damaged, size);
  const uint8_t* validity = report.nulled && keeps            ? inherit_validity(device, input)
                            : report.nulled || input.validity ? verdicts.bitmap()
                                                              : nullptr;
  return make_column(TWIN_STRING, device.rows(), validity, bytes, offsets);
}

}  // namespace twin
