// The driver for functions of one or two vectors that are built from sums over their elements.
//
// Every twin adds in one order, so that they agree to the last bit whatever the batch: element i
// goes to partial sum i % 8, and the eight are folded in halves (j with j + 4, + 2, + 1).
//
// A function provides SumsOf<Number> (a struct of Numbers, with add(a, b) and +=) and
// finish(sums, a, b) -> Outcome.
#pragma once

#include <cmath>

#include "drivers/outcome.hpp"

namespace twin {

constexpr int partial_sums = 8;

/// The share of `lane`, one of `Lanes`, folded as far as it can go without the other lanes.
/// `Batch` loads are issued together, ahead of their use, to keep enough in flight on the GPU.
template <int Lanes, class Sums, int Batch = partial_sums, class Vector>
TWIN_INLINE Sums lane_sums(const Vector& a, const Vector& b, int64_t size, int lane) {
  constexpr int held = partial_sums / Lanes;
  Sums sums[held] = {};
  int64_t i = lane;
  for (; i + (Batch - 1) * Lanes < size; i += Batch * Lanes) {
    decltype(a[0]) x[Batch], y[Batch];
    TWIN_UNROLL
    for (int j = 0; j < Batch; ++j) x[j] = a[i + j * Lanes], y[j] = b[i + j * Lanes];
    TWIN_UNROLL
    for (int j = 0; j < Batch; ++j) sums[j % held].add(x[j], y[j]);
  }
  if (i < size) {
    const int left = static_cast<int>(size - i);
    decltype(a[0]) x[Batch - 1] = {}, y[Batch - 1] = {};
    TWIN_UNROLL
    for (int j = 0; j < Batch - 1; ++j) {
      if (j * Lanes < left) x[j] = a[i + j * Lanes], y[j] = b[i + j * Lanes];
    }
    TWIN_UNROLL
    for (int j = 0; j < Batch - 1; ++j) {
      if (j * Lanes < left) sums[j % held].add(x[j], y[j]);
    }
  }
  TWIN_UNROLL
  for (int half = held / 2; half > 0; half /= 2) {
    TWIN_UNROLL
    for (int j = 0; j < half; ++j) sums[j] += sums[j + half];
  }
  return sums[0];
}

/// All the sums on one lane, with few registers: made for vectors of up to eight elements.
template <class Sums, class T>
TWIN_INLINE Sums short_sums(Span<T> a, Span<T> b, int64_t size) {
  Sums halves[2] = {};
  if (size > partial_sums) {
    for (int j = 0; j < 4; ++j) {  // 0 and 2 go to one half, 1 and 3 to the other
      const Sums other = halves[1];
      halves[0] += lane_sums<4, Sums, 2>(a, b, size, j);
      halves[1] = halves[0];
      halves[0] = other;
    }
  } else {
    T x[partial_sums] = {}, y[partial_sums] = {};
    TWIN_UNROLL
    for (int j = 0; j < partial_sums; ++j) {
      if (j < static_cast<int>(size)) x[j] = a[j], y[j] = b[j];
    }
    TWIN_UNROLL
    for (int j = 0; j < 4; ++j) {
      Sums quarter{};
      quarter.add(x[j], y[j]);
      quarter.add(x[j + 4], y[j + 4]);
      halves[j % 2] += quarter;
    }
  }
  halves[0] += halves[1];
  return halves[0];
}

/// One row's work, in the two steps between which a group of lanes adds up its shares.
template <class Function, class T>
struct VectorPairs {
  template <class Number>
  using SumsOf = typename Function::template SumsOf<Number>;
  using Sums = SumsOf<double>;
  using Element = T;
  using Result = decltype(Function().finish(Sums(), Span<T>(), Span<T>()).value);

  struct Pair {
    Span<T> a, b;
    bool present;
    TWIN_INLINE int64_t common_size() const { return present && a.size == b.size ? a.size : 0; }
  };

  TWIN_INLINE Pair operator[](int64_t row) const {
    return {left[row], right[row], left.valid(row) && right.valid(row)};
  }

  TWIN_INLINE void store(int64_t row, const Pair& pair, const Sums& sums) const {
    Outcome<Result> outcome{Verdict::value};
    if (pair.present) {
      if (pair.a.size != pair.b.size) {
        outcome.verdict = Verdict::failure;
      } else if (left.has_null(pair.a) || right.has_null(pair.b)) {
        outcome.verdict = Verdict::null;
      } else {
        outcome = function.finish(sums, pair.a, pair.b);
      }
    }
    results[row] = outcome.value;
    verdicts.record(row, outcome.verdict);
  }

  Function function;
  Lists<T> left, right;
  RowStatuses verdicts;
  Result* results;
};

/// Roughly how long the vectors are. A slice's child may hold more than the slice uses.
inline int64_t typical_size(const twin_column& column) {
  if (!column.offsets) return column.width;
  return column.child->rows / std::max<int64_t>(column.offset + column.rows, 1);
}

inline bool holds_floats(const twin_column& column) {
  return column.child && column.child->type == TWIN_FLOAT32;
}

/// Vectors of unequal length fail, and a null element gives null. One column is paired with itself.
template <class T, class Device, class Function>
VectorPairs<Function, T> sum_pairs(Device& device, Function function) {
  using Pairs = VectorPairs<Function, T>;
  const twin_column &first = device.column(0), &last = device.column(device.column_count() - 1);
  const Lists<T> left(first), right(last);
  const Pairs pairs{function, left, right, RowStatuses(device, left, right),
                    device.template allocate<typename Pairs::Result>(device.rows())};
  device.sum_pairs(pairs, std::min(typical_size(first), typical_size(last)));
  return pairs;
}

/// The column of a function whose result has the type of the elements.
template <class Device, class Function>
twin_column reduce_pairs(Device& device, Function function) {
  const auto column = [&](twin_type type, const auto& pairs) {
    return make_column(type, device.rows(), pairs.verdicts.finish(device), pairs.results);
  };
  return holds_floats(device.column(0)) ? column(TWIN_FLOAT32, sum_pairs<float>(device, function))
                                        : column(TWIN_FLOAT64, sum_pairs<double>(device, function));
}

/// A vector times a power of two, which is exact and does not change its direction.
template <class Vector>
struct Scaled {
  /// Brings the largest element near 1.
  TWIN_INLINE explicit Scaled(Vector vector) : vector(vector) {
    double largest = 0x1p-1022;
    for (int64_t i = 0; i < vector.size; ++i) largest = fmax(largest, fabs(vector[i]));
    factor = ldexp(1.0, -ilogb(fmin(largest, 0x1p1022)));
  }

  TWIN_INLINE double operator[](int64_t i) const { return vector[i] * factor; }

  Vector vector;
  double factor;
};

/// Within these bounds the product of two sums of squares neither overflows nor underflows.
TWIN_INLINE bool is_moderate(double sum) { return sum > 0x1p-500 && sum < 0x1p500; }

}  // namespace twin
