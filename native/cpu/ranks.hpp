// The host's part of drivers/ranks.hpp: a team of one, whose loops the compiler vectorises.
#pragma once

#include <algorithm>
#include <numeric>
#include <utility>

#include "core/lanes.hpp"
#include "drivers/ranks.hpp"

namespace twin::cpu {

struct Team : Solo {
  static constexpr int lane = 0;
  static constexpr int longest = 1024;  // past this, sorting costs less than counting

  template <class Test>
  static int32_t count(int32_t size, Test test) {
    int32_t count = 0;
    for (int i = 0; i < size; ++i) count += test(i);
    return count;
  }

  template <class Test, class Body>
  static void each(int32_t size, Test test, Body body) {
    for (int i = 0; i < size; ++i) {
      if (test(i)) body(i);
    }
  }
};

class Sorter {
 public:
  Sorter(const Call& call, int64_t size)
      : columns_{call.allocate<uint64_t>(size), call.allocate<double>(size)},
        pairs_(call.allocate<Pair>(size)) {}

  SortColumns unsorted() const { return columns_; }

  SortColumns sort(int32_t size, int /* unused low bits */) const {
    for (int i = 0; i < size; ++i) pairs_[i] = {columns_.keys[i], columns_.values[i]};
    std::sort(pairs_, pairs_ + size, [](const Pair& a, const Pair& b) { return a.key < b.key; });
    for (int i = 0; i < size; ++i) {
      columns_.keys[i] = pairs_[i].key, columns_.values[i] = pairs_[i].value;
    }
    return columns_;
  }

  static void exclusive_sum(int64_t* values, int64_t count) {
    for (int64_t i = 0, sum = 0; i < count; ++i) values[i] = std::exchange(sum, sum + values[i]);
  }

  /// With Kahan's compensation, so that the order of tied items does not show.
  static void exclusive_sum(double* values, int64_t count) {
    double sum = 0, excess = 0;
    for (int64_t i = 0; i < count; ++i) {
      const double term = values[i] - excess, next = sum + term;
      excess = next - sum - term;
      values[i] = std::exchange(sum, next);
    }
  }

  static void sum(const double* values, int32_t count, double* result) {
    *result = pairwise_sum(values, count);
  }

 private:
  struct Pair {
    uint64_t key;
    double value;
  };

  /// Its error hardly grows with the count, so the order of tied items does not show.
  static double pairwise_sum(const double* values, int32_t count) {
    if (count <= 64) return std::accumulate(values, values + count, 0.0);
    return pairwise_sum(values, count / 2) + pairwise_sum(values + count / 2, count - count / 2);
  }

  SortColumns columns_;
  Pair* pairs_;
};

}  // namespace twin::cpu
