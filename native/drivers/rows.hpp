// The plain drivers: a function gives the logic of one row, and a thread runs each row.
#pragma once

#include <utility>

#include "drivers/outcome.hpp"

namespace twin {

/// Takes a string result byte by byte. With no buffer it only measures.
struct Sink {
  TWIN_INLINE void put(uint8_t byte) {
    if (bytes) bytes[size] = byte;
    ++size;
  }

  uint8_t* bytes = nullptr;
  int64_t size = 0;
};

/// The column of row(value), a fixed-width function that is never null and never fails.
template <class Device, class Row, class Column>
twin_column map_values(Device& device, int32_t type, Row row, Column column) {
  using Result = decltype(row(column[0]));
  Result* results = device.template allocate<Result>(device.rows());
  device.for_each(device.rows(), [=] TWIN_HD(int64_t i) {
    results[i] = column.valid(i) ? row(column[i]) : Result{};
  });
  return make_column(type, device.rows(), inherit_validity(device, column), results);
}

/// All the columns of a call, which have one type.
template <class Column, size_t Count = 1>
struct Arguments {
  explicit Arguments(const Call& call) : Arguments(call, Places{}) {}

  TWIN_INLINE bool valid(int64_t row) const {
    bool valid = true;
    for (const Column& column : columns) valid &= column.valid(row);
    return valid;
  }

  template <class Row, class... Rest>
  TWIN_INLINE auto pass(const Row& function, int64_t row, Rest&... rest) const {
    return pass(Places{}, function, row, rest...);
  }

  template <class Device>
  RowStatuses verdicts(Device& device) const {
    return verdicts(Places{}, device);
  }

  Column columns[Count];

 private:
  using Places = std::make_index_sequence<Count>;

  template <size_t... I>
  Arguments(const Call& call, std::index_sequence<I...>) : columns{Column(call.column(I))...} {}

  template <size_t... I, class Row, class... Rest>
  TWIN_INLINE auto pass(std::index_sequence<I...>, const Row& function, int64_t row,
                        Rest&... rest) const {
    return function(columns[I][row]..., rest...);
  }

  template <size_t... I, class Device>
  RowStatuses verdicts(std::index_sequence<I...>, Device& device) const {
    return RowStatuses(device, columns[I]...);
  }
};

/// The column of row(values...), which returns an Outcome of a fixed width.
template <class Column, size_t Count = 1, class Device, class Row>
twin_column map_rows(Device& device, Row row) {
  const Arguments<Column, Count> arguments(device);
  const RowStatuses verdicts = arguments.verdicts(device);
  using Result = decltype(arguments.pass(row, 0).value);
  Result* results = device.template allocate<Result>(device.rows());
  device.for_each(device.rows(), [=] TWIN_HD(int64_t i) {
    const auto outcome = arguments.valid(i) ? arguments.pass(row, i) : Outcome<Result>{};
    results[i] = outcome.value;
    verdicts.record(i, outcome.verdict);
  });
  return make_column(type_of<Result>(), device.rows(), verdicts.finish(device), results);
}

/// A result whose rows are runs of T: strings or lists. A null row is empty, as cuDF expects.
template <class T>
struct Runs {
  TWIN_INLINE int32_t size(int64_t row) const { return offsets[row + 1] - offsets[row]; }
  TWIN_INLINE T* operator[](int64_t row) const { return values + offsets[row]; }

  twin_column as_lists(const Call& call) const {
    twin_column lists = make_column(TWIN_LIST, call.rows(), validity, nullptr, offsets);
    lists.child = &(*call.children() = make_column(type_of<T>(), total, nullptr, values));
    return lists;
  }

  const uint8_t* validity;
  const int32_t* offsets;
  T* values;
  int64_t total;
};

/// Makes room for rows whose sizes measure(row) gives, each as an Outcome.
template <class T, class Device, class Measure>
Runs<T> lay_out(Device& device, const RowStatuses& verdicts, Measure measure) {
  const int64_t rows = device.rows();
  int32_t* offsets = device.template allocate<int32_t>(rows + 1);
  int64_t* starts = device.template allocate<int64_t>(rows + 1);
  device.for_each(rows + 1, [=] TWIN_HD(int64_t i) {
    const bool present = i < rows && test_bit(verdicts.bitmap(), i);
    const Outcome<int64_t> size = present ? measure(i) : Outcome<int64_t>{};
    verdicts.record(i, size.verdict);
    starts[i] = size.verdict == Verdict::value ? size.value : 0;
  });
  device.exclusive_sum(starts, rows + 1);
  const uint8_t* validity = verdicts.finish(device);
  const int64_t total = device.read(starts + rows);
  require_string_fits(total);
  device.for_each(rows + 1,
                  [=] TWIN_HD(int64_t i) { offsets[i] = static_cast<int32_t>(starts[i]); });
  return {validity, offsets, device.template allocate<T>(total), total};
}

/// The column of strings that row(values..., sink) writes; it returns a Verdict. It runs twice, to
/// measure and then to write, and may write at most what it measured.
template <class Column = Strings, size_t Count = 1, class Device, class Row>
twin_column map_strings(Device& device, Row row, twin_type type = TWIN_STRING) {
  const Arguments<Column, Count> arguments(device);
  const auto runs = lay_out<uint8_t>(device, arguments.verdicts(device), [=] TWIN_HD(int64_t i) {
    Sink sink;
    const Verdict verdict = arguments.pass(row, i, sink);
    return Outcome<int64_t>{verdict, sink.size};
  });
  device.for_each(device.rows(), [=] TWIN_HD(int64_t i) {
    Sink sink{runs[i]};
    if (runs.size(i)) arguments.pass(row, i, sink);
  });
  twin_column result = make_column(type, device.rows(), runs.validity, runs.values, runs.offsets);
  result.width = runs.total;
  return result;
}

}  // namespace twin
