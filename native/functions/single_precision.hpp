// Spark 4.2's vector_* functions, with their rounding, for the optimizer rule. Their CPU twins are
// Spark's own. The option of the norms is the degree: 1, 2, or 0 for infinity.
#pragma once

#include <cfloat>

#include "functions/lengths.hpp"

namespace twin {

/// Spark adds up eight terms before it adds them to the total, and the last few one by one.
template <class Term>
TWIN_INLINE float sum_by_eights(int64_t size, Term term) {
  float total = 0;
  int64_t i = 0;
  for (; i + 8 <= size; i += 8) {
    float eight = term(i);
    for (int k = 1; k < 8; ++k) eight += term(i + k);
    total += eight;
  }
  for (; i < size; ++i) total += term(i);
  return total;
}

TWIN_INLINE float single_dot(Span<float> a, Span<float> b) {
  return sum_by_eights(a.size, [&](int64_t i) { return a[i] * b[i]; });
}

enum class Single { cosine, product, distance };

template <Single Which>
struct SinglePairs {
  TWIN_INLINE Outcome<float> operator()(Span<float> a, Span<float> b) const {
    if (a.size != b.size) return {Verdict::failure};
    if (left.has_null(a) || right.has_null(b)) return {Verdict::null};
    if (Which == Single::product) return {Verdict::value, single_dot(a, b)};
    if (Which == Single::distance) {
      const auto square = [&](int64_t i) { return (a[i] - b[i]) * (a[i] - b[i]); };
      return {Verdict::value, sqrtf(sum_by_eights(a.size, square))};
    }
    const float lengths = sqrtf(single_dot(a, a) * single_dot(b, b));
    return {lengths < FLT_MIN ? Verdict::null : Verdict::value, single_dot(a, b) / lengths};
  }

  Lists<float> left, right;
};

struct SingleNorm {
  explicit SingleNorm(const Call& call)
      : vectors(call.column(0)), degree(call.option_within(0, 0, 2)) {}

  TWIN_INLINE Outcome<float> operator()(Span<float> v) const {
    if (vectors.has_null(v)) return {Verdict::null};
    if (degree == 2) return {Verdict::value, sqrtf(single_dot(v, v))};
    if (degree == 1)
      return {Verdict::value, sum_by_eights(v.size, [&](int64_t i) { return fabsf(v[i]); })};
    float largest = 0;
    for (int64_t i = 0; i < v.size; ++i) largest = greater(largest, fabsf(v[i]));
    return {Verdict::value, largest};
  }

  Lists<float> vectors;
  int64_t degree;
};

template <Single Which, class Device>
twin_column single_pairs(Device& device) {
  const SinglePairs<Which> row{Lists<float>(device.column(0)), Lists<float>(device.column(1))};
  return map_rows<Lists<float>, 2>(device, row);
}

template <class Device>
twin_column single_norm(Device& device) {
  return map_rows<Lists<float>>(device, SingleNorm(device));
}

template <class Device>
twin_column single_normalize(Device& device) {
  const twin_column measured = single_norm(device);
  const Values<float> norms(measured);
  const Lists<float> vectors(device.column(0));
  const RowStatuses verdicts(device, norms);
  device.for_each(device.rows(), [=] TWIN_HD(int64_t row) {
    if (vectors[row].size && norms[row] < FLT_MIN) verdicts.record(row, Verdict::null);
  });
  return map_elements(device, vectors, verdicts,
                      [=] TWIN_HD(int64_t row, float x) { return x / norms[row]; });
}

}  // namespace twin
