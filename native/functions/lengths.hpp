// dot, l2_distance, norm and normalize, summed in double precision, as Vectors.java does.
#pragma once

#include "drivers/rows.hpp"
#include "drivers/vectors.hpp"

namespace twin {

/// A sum of a * b or, if `Apart`, of (a - b) squared.
template <bool Apart>
struct OneSum {
  template <class Number>
  struct SumsOf {
    Number sum;

    TWIN_INLINE void add(const Number& a, const Number& b) {
      sum += Apart ? (a - b) * (a - b) : a * b;
    }
    TWIN_INLINE void operator+=(const SumsOf& other) { sum += other.sum; }
  };
  using Sums = SumsOf<double>;
};

/// The length of a vector times `factor`, which is 1 unless its squares would overflow or vanish.
struct Length {
  template <class Vector>
  TWIN_INLINE static Length of(Vector vector, double squares) {
    if constexpr (std::is_same_v<decltype(vector[0]), double>) {
      if (!is_moderate(squares)) return rescaled(vector);
    }
    return {sqrt(squares), 1};
  }

  template <class Vector>
  TWIN_COLD static Length rescaled(Vector vector) {
    const Scaled<Vector> scaled(vector);
    return {sqrt(lane_sums<1, OneSum<false>::Sums>(scaled, scaled, vector.size, 0).sum),
            scaled.factor};
  }

  double scaled, factor;
};

struct Dot : OneSum<false> {
  template <class T>
  TWIN_INLINE Outcome<T> finish(Sums sums, Span<T>, Span<T>) const {
    return {Verdict::value, static_cast<T>(sums.sum)};
  }
};

struct Norm : OneSum<false> {
  template <class T>
  TWIN_INLINE Outcome<T> finish(Sums sums, Span<T> vector, Span<T>) const {
    const Length length = Length::of(vector, sums.sum);
    return {Verdict::value, static_cast<T>(length.scaled / length.factor)};
  }
};

struct L2Distance : OneSum<true> {
  template <class T>
  struct Difference {
    TWIN_INLINE T operator[](int64_t i) const { return a[i] - b[i]; }
    const T *a, *b;
    int64_t size;
  };

  template <class T>
  TWIN_INLINE Outcome<T> finish(Sums sums, Span<T> a, Span<T> b) const {
    const Length length = Length::of(Difference<T>{a.data, b.data, a.size}, sums.sum);
    return {Verdict::value, static_cast<T>(length.scaled / length.factor)};
  }
};

struct Divisor : OneSum<false> {
  template <class T>
  TWIN_INLINE Outcome<Length> finish(Sums sums, Span<T> vector, Span<T>) const {
    const Length length = Length::of(vector, sums.sum);
    return {length.scaled == 0 && vector.size ? Verdict::null : Verdict::value, length};
  }
};

/// The lists of element(row, x) for each x of `vectors`, in the rows that `verdicts` leaves valid.
template <class T, class Device, class Element>
twin_column map_elements(Device& device, Lists<T> vectors, RowStatuses verdicts, Element element) {
  using Group = typename Device::Group;
  const auto runs = lay_out<T>(device, verdicts, [=] TWIN_HD(int64_t row) {
    return Outcome<int64_t>{Verdict::value, vectors[row].size};
  });
  device.template for_each_group<Group>(device.rows(), [=] TWIN_HD(Group lanes, int64_t row) {
    const Span<T> vector = vectors[row];
    for (int64_t i = lanes.lane, size = runs.size(row); i < size; i += Group::width) {
      runs[row][i] = element(row, vector[i]);
    }
  });
  return runs.as_lists(device);
}

template <class T, class Device>
twin_column normalized(Device& device) {
  const auto pairs = sum_pairs<T>(device, Divisor{});
  const Length* lengths = pairs.results;
  return map_elements(device, pairs.left, pairs.verdicts, [=] TWIN_HD(int64_t row, T x) {
    return static_cast<T>(x * lengths[row].factor / lengths[row].scaled);
  });
}

template <class Device>
twin_column dot(Device& device) {
  return reduce_pairs(device, Dot{});
}

template <class Device>
twin_column l2_distance(Device& device) {
  return reduce_pairs(device, L2Distance{});
}

template <class Device>
twin_column norm_of(Device& device) {
  return reduce_pairs(device, Norm{});
}

template <class Device>
twin_column normalize(Device& device) {
  return holds_floats(device.column(0)) ? normalized<float>(device) : normalized<double>(device);
}

}  // namespace twin
