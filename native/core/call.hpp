// One call through the C ABI: its checked arguments, its memory and its errors.
#pragma once

#include <algorithm>
#include <limits>
#include <stdexcept>
#include <string>

#include "core/portable.hpp"
#include "twinudf.h"

namespace twin {

struct Error : std::runtime_error {
  Error(twin_status status, const std::string& message, int64_t row = -1)
      : std::runtime_error(message), status(status), row(row) {}
  twin_status status;
  int64_t row;
};

/// Rows, and the bytes of a string column, are indexed by 32 bits, as in cuDF.
constexpr int64_t max_size = std::numeric_limits<int32_t>::max();

inline void require(bool condition, const char* message) {
  if (!condition) throw Error(TWIN_BAD_ARGUMENT, message);
}

inline void require_string_fits(int64_t bytes) {
  if (bytes <= max_size) return;
  throw Error(TWIN_TOO_LARGE, "the result needs " + std::to_string(bytes) +
                                  " bytes or elements, and a column holds at most 2 GiB");
}

class Call {
 public:
  explicit Call(const twin_request& request) : request_(request) {
    require(request.rows >= 0 && request.rows < max_size, "the row count is out of range");
    for (int i = 0; i < request.column_count; ++i) {
      const int64_t rows = request.columns[i].rows;
      require(rows == request.rows || (rows == 1 && request.column_count > 1),
              "the columns differ in length");
    }
  }

  int64_t rows() const { return request_.rows; }
  int column_count() const { return request_.column_count; }
  const twin_column& column(int i) const { return request_.columns[i]; }
  void* stream() const { return request_.stream; }

  int64_t option(int i, int64_t otherwise) const {
    return i < request_.option_count ? request_.options[i] : otherwise;
  }

  int64_t option_within(int i, int64_t least, int64_t most) const {
    const bool given = i < request_.option_count;
    require(given && option(i, 0) >= least && option(i, 0) <= most, "an option is out of range");
    return option(i, 0);
  }

  int option_count() const { return request_.option_count; }
  const int64_t* options() const { return request_.options; }
  twin_column* children() const { return request_.children; }

  template <class T>
  T* allocate(int64_t count) const {
    const int64_t bytes = std::max<int64_t>(count * static_cast<int64_t>(sizeof(T)), 1);
    if (void* block = request_.allocate(request_.allocator, bytes)) return static_cast<T*>(block);
    throw Error(TWIN_OUT_OF_MEMORY, "could not allocate " + std::to_string(bytes) + " bytes");
  }

 private:
  const twin_request& request_;
};

}  // namespace twin
