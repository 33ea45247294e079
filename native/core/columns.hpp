// Typed views of the ABI's columns, which hide slice offsets and constants from row logic.
#pragma once

#include <cstring>

#include "core/call.hpp"

namespace twin {

template <class T>
struct Span {
  const T* data;
  int64_t size;
  TWIN_INLINE T operator[](int64_t i) const { return data[i]; }
};
using Bytes = Span<uint8_t>;

/// A 128-bit decimal. Arrow aligns its buffers to 8 bytes only, so this is not an `__int128`.
struct Decimal128 {
  uint64_t low;
  int64_t high;
};

template <class T>
constexpr twin_type type_of() {
  if constexpr (std::is_same_v<T, int32_t>) return TWIN_INT32;
  if constexpr (std::is_same_v<T, int64_t>) return TWIN_INT64;
  if constexpr (std::is_same_v<T, bool>) return TWIN_BOOL;
  if constexpr (std::is_same_v<T, float>) return TWIN_FLOAT32;
  return TWIN_FLOAT64;
}

/// Where a column's rows are, and which of them are null.
struct Rows {
  Rows() = default;
  explicit Rows(const twin_column& column)
      : validity(column.validity), offset(column.offset), constant(column.rows == 1) {}

  TWIN_INLINE int64_t index(int64_t row) const { return constant ? offset : offset + row; }
  TWIN_INLINE bool valid(int64_t row) const { return !validity || test_bit(validity, index(row)); }

  const uint8_t* validity = nullptr;
  int64_t offset = 0;
  bool constant = false;
};

template <class T>
struct Values : Rows {
  explicit Values(const twin_column& column)
      : Rows(column), values(static_cast<const T*>(column.values)) {}

  TWIN_INLINE T operator[](int64_t row) const { return values[index(row)]; }

  const T* values;
};

template <class T>
struct Numbers : Values<T> {
  explicit Numbers(const twin_column& column) : Values<T>(column) {
    require(column.type == type_of<T>(), "expected numbers of another type");
  }
};

struct Strings : Rows {
  explicit Strings(const twin_column& column)
      : Rows(column),
        offsets(column.offsets + column.offset),
        bytes(static_cast<const uint8_t*>(column.values)) {
    require(column.type == TWIN_STRING || column.type == TWIN_BINARY, "expected a string column");
  }

  TWIN_INLINE Bytes operator[](int64_t row) const {
    const int32_t* at = constant ? offsets : offsets + row;
    return {bytes + at[0], at[1] - at[0]};
  }

  const int32_t* offsets;  // already advanced to the first row
  const uint8_t* bytes;
};

template <class T>
struct Lists : Rows {
  explicit Lists(const twin_column& column)
      : Rows(column), offsets(column.offsets), width(column.width), elements(child(column)) {}

  TWIN_INLINE Span<T> operator[](int64_t row) const {
    const int64_t i = index(row);
    const T* first = elements.values + elements.offset;
    if (!offsets) return {first + i * width, width};
    return {first + offsets[i], offsets[i + 1] - offsets[i]};
  }

  TWIN_INLINE bool has_null(Span<T> list) const {
    if (!elements.validity) return false;
    const int64_t begin = list.data - elements.values;
    for (int64_t i = begin, end = begin + list.size; i < end;) {
      const bool whole_byte = (i & 7) == 0 && i + 8 <= end;
      if (whole_byte ? elements.validity[i >> 3] != 0xFF : !test_bit(elements.validity, i)) {
        return true;
      }
      i += whole_byte ? 8 : 1;
    }
    return false;
  }

  const int32_t* offsets;
  int64_t width;
  Values<T> elements;

 private:
  static const twin_column& child(const twin_column& column) {
    require(column.type == TWIN_LIST && column.child && column.child->type == type_of<T>(),
            "expected list columns of another element type");
    return *column.child;
  }
};

inline twin_column make_column(int32_t type, int64_t rows, const uint8_t* validity,
                               const void* values, const int32_t* offsets = nullptr) {
  return {type, 0, rows, 0, 0, validity, offsets, values, nullptr};
}

}  // namespace twin
