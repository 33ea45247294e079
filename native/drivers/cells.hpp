// Makes a column in Arrow's layout of the cells that a compiled UDF's rows have left.
#pragma once

#include "core/call.hpp"
#include "core/portable.hpp"
#include "core/shapes.hpp"
#include "twinudf_frame.hpp"

namespace twin {

/// The cells of one node, in the order of its rows.
struct Cells {
  /// The field of a null struct has no cell, and is null too, as cuDF wants.
  TWIN_INLINE compiled::Cell operator[](int64_t i) const {
    const compiled::Cell* cell = places ? places[i] : in_order + i;
    return cell ? *cell : compiled::Cell{0, 0, compiled::Cell::null};
  }

  const compiled::Cell* in_order;
  const compiled::Cell* const* places;
  int64_t count;
};

/// Padded to 64 bytes, as cuDF's are. It is null if no row is.
template <class Device>
const uint8_t* gather_validity(const Device& device, Cells cells) {
  const int64_t bytes = (cells.count / 512 + 1) * 64;
  auto* validity = device.template allocate<uint8_t>(bytes);
  auto* nulls = device.template allocate<uint32_t>(1);
  device.fill(nulls, 0, sizeof *nulls);
  device.for_each(bytes, [=] TWIN_HD(int64_t byte) {
    uint32_t missing = 0;
    for (int bit = 0; bit < 8 && 8 * byte + bit < cells.count; ++bit) {
      missing |= (cells[8 * byte + bit].state != compiled::Cell::present) << bit;
    }
    validity[byte] = ~missing;
    if (missing) add_to(nulls, count_bits(missing));
  });
  return device.read(nulls) ? validity : nullptr;
}

template <class T, class Device>
void* gather_numbers(const Device& device, Cells cells) {
  T* values = device.template allocate<T>(cells.count);
  device.for_each(cells.count,
                  [=] TWIN_HD(int64_t i) { values[i] = static_cast<T>(cells[i].word); });
  return values;
}

template <class Device>
void gather_offsets(const Device& device, Cells cells, twin_column& column) {
  auto* sums = device.template allocate<int64_t>(cells.count + 1);
  auto* offsets = device.template allocate<int32_t>(cells.count + 1);
  device.for_each(cells.count + 1,
                  [=] TWIN_HD(int64_t i) { sums[i] = i < cells.count ? cells[i].size : 0; });
  device.exclusive_sum(sums, cells.count + 1);
  device.for_each(cells.count + 1,
                  [=] TWIN_HD(int64_t i) { offsets[i] = static_cast<int32_t>(sums[i]); });
  require_string_fits(column.width = device.read(sums + cells.count));
  column.offsets = offsets;
}

/// Calls put(place among all the elements, cell, place in it). Longer rows get more threads.
template <class Device, class Put>
void for_each_element(const Device& device, Cells cells, const twin_column& column, Put put) {
  const int64_t mean = column.width / std::max<int64_t>(cells.count, 1);
  const int shift = mean < 16 ? 0 : mean < 128 ? 3 : mean < 4096 ? 5 : 8;
  const int32_t* offsets = column.offsets;
  device.for_each(cells.count << shift, [=] TWIN_HD(int64_t thread) {
    const compiled::Cell cell = cells[thread >> shift];
    const int64_t first = offsets[thread >> shift];
    for (int64_t at = thread & ((1 << shift) - 1); at < cell.size; at += 1 << shift)
      put(first + at, cell, at);
  });
}

struct PutByte {
  TWIN_INLINE void operator()(int64_t to, compiled::Cell cell, int64_t at) const {
    bytes[to] = reinterpret_cast<const uint8_t*>(cell.word)[at];
  }
  uint8_t* bytes;
};

struct PutPlace {
  TWIN_INLINE void operator()(int64_t to, compiled::Cell cell, int64_t at) const {
    places[to] = reinterpret_cast<const compiled::Cell*>(cell.word) + at;
  }
  const compiled::Cell** places;
};

/// A decimal of 128 bits comes as a struct of its two words.
template <class Device>
void* gather_values(const Device& device, Cells cells, int32_t type) {
  if (type == TWIN_BOOL || type == TWIN_INT8) return gather_numbers<int8_t>(device, cells);
  if (type == TWIN_INT16) return gather_numbers<int16_t>(device, cells);
  if (type == TWIN_INT32 || type == TWIN_FLOAT32 || type == TWIN_DECIMAL32)
    return gather_numbers<int32_t>(device, cells);
  require(type == TWIN_INT64 || type == TWIN_FLOAT64 || type == TWIN_DECIMAL64,
          "a compiled UDF gives no result of this type");
  return gather_numbers<int64_t>(device, cells);
}

/// Fills a column whose type is given, and its children.
template <class Device>
void gather_column(const Device& device, Cells cells, twin_column& column) {
  column.rows = cells.count;
  column.validity = gather_validity(device, cells);
  if (has_offsets(column)) gather_offsets(device, cells, column);
  if (is_text(column)) {
    auto* bytes = device.template allocate<uint8_t>(column.width);
    for_each_element(device, cells, column, PutByte{bytes});
    column.values = bytes;
  } else if (column.type != TWIN_LIST && column.type != TWIN_STRUCT) {
    column.values = gather_values(device, cells, column.type);
  }
  const int64_t count = has_offsets(column) ? column.width : cells.count;
  for (int64_t child = 0; child < child_count(column); ++child) {
    auto* places = device.template allocate<const compiled::Cell*>(count);
    if (has_offsets(column)) {
      for_each_element(device, cells, column, PutPlace{places});
    } else {
      device.for_each(cells.count, [=] TWIN_HD(int64_t i) {
        const auto* fields = reinterpret_cast<const compiled::Cell*>(cells[i].word);
        places[i] = fields ? fields + child : nullptr;
      });
    }
    gather_column(device, {nullptr, places, count}, const_cast<twin_column&>(column.child[child]));
  }
}

}  // namespace twin
