// How rows of a result become null or fail. A null argument always gives a null row.
#pragma once

#include "core/columns.hpp"

namespace twin {

enum class Verdict { value, null, failure };

template <class T>
struct Outcome {
  Verdict verdict;
  T value{};
};

/// What the rows of one pass tell the host. All zeros means nothing to tell.
struct Report {
  uint32_t failure;  // ~row of the first failing row, so that the largest is the first
  uint32_t nulled;   // some row with no null argument is null
  uint32_t damaged;  // some row holds invalid UTF-8
  uint32_t unusual;  // some row is beyond the kernel's fast strategy

  void throw_if_failed() const {
    if (failure) throw Error(TWIN_ROW_FAILED, "a row was rejected", ~failure);
  }
};

template <class Device>
Report* new_report(Device& device) {
  Report* report = device.template allocate<Report>(1);
  device.fill(report, 0, sizeof(Report));
  return report;
}

/// Clears, in one word of `bitmap`, the rows that are null in `column`.
struct MaskNulls {
  TWIN_INLINE void operator()(int64_t word) const {
    const int64_t first = word * 32;
    const int64_t count = rows - first < 32 ? rows - first : 32;
    const int64_t at = column.index(first);
    uint64_t bits = column.valid(0) ? ~uint64_t{0} : 0;
    if (!column.constant) {
      bits = 0;
      for (int64_t byte = (at + count - 1) >> 3; byte >= at >> 3; --byte) {
        bits = bits << 8 | column.validity[byte];
      }
    }
    bitmap[word] &= static_cast<uint32_t>(bits >> (at & 7));
  }

  Rows column;
  int64_t rows;
  uint32_t* bitmap;
};

/// A bitmap of the rows where all `columns` are valid, padded to 64 bytes as cuDF expects.
template <class Device, class... Columns>
uint32_t* new_validity(Device& device, const Columns&... columns) {
  const int64_t rows = device.rows();
  const int64_t words = (rows + 511) / 512 * 16;
  uint32_t* bitmap = device.template allocate<uint32_t>(words);
  device.fill(bitmap, 0xFF, words * sizeof(uint32_t));
  for (const Rows& column : {static_cast<const Rows&>(columns)...}) {
    if (column.validity) device.for_each((rows + 31) / 32, MaskNulls{column, rows, bitmap});
  }
  return bitmap;
}

/// The validity of a result that is null only where its arguments are.
template <class Device, class... Columns>
const uint8_t* inherit_validity(Device& device, const Columns&... columns) {
  if ((!columns.validity && ...)) return nullptr;
  return reinterpret_cast<const uint8_t*>(new_validity(device, columns...));
}

/// Records the verdicts of a function whose rows can be null or fail by themselves.
struct RowStatuses {
  template <class Device, class... Columns>
  explicit RowStatuses(Device& device, const Columns&... columns)
      : validity(new_validity(device, columns...)),
        report(new_report(device)),
        inherits_nulls((columns.validity || ...)) {}

  TWIN_INLINE void record(int64_t row, Verdict verdict) const {
    if (verdict == Verdict::failure) raise_to(&report->failure, ~static_cast<uint32_t>(row));
    if (verdict != Verdict::null) return;
    clear_bit(validity, row);
    raise_to(&report->nulled, 1);
  }

  TWIN_INLINE const uint8_t* bitmap() const { return reinterpret_cast<const uint8_t*>(validity); }

  /// Waits for the rows, throws if one failed, and returns the result's validity.
  template <class Device>
  const uint8_t* finish(Device& device) const {
    const Report seen = device.read(report);
    seen.throw_if_failed();
    return inherits_nulls || seen.nulled ? bitmap() : nullptr;
  }

  uint32_t* validity;
  Report* report;
  bool inherits_nulls;
};

}  // namespace twin
