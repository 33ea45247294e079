// cosine_similarity, summed in double precision. CosineSimilarity.java does the same arithmetic.
#pragma once

#include <cmath>

#include "drivers/vectors.hpp"

namespace twin {

struct CosineSimilarity {
  template <class Number>
  struct SumsOf {
    Number ab, aa, bb;

    TWIN_INLINE void add(const Number& a, const Number& b) { *this += {a * b, a * a, b * b}; }
#ifdef __CUDA_ARCH__
    /// A product of floats is exact as a double, so fusing it changes nothing but the speed.
    __device__ void add(float x, float y) {
      const double a = x, b = y;
      *this = {fma(a, b, ab), fma(a, a, aa), fma(b, b, bb)};
    }
#endif
    TWIN_INLINE void operator+=(const SumsOf& other) {
      ab += other.ab, aa += other.aa, bb += other.bb;
    }
  };
  using Sums = SumsOf<double>;

  template <class T>
  TWIN_INLINE Outcome<T> finish(Sums sums, Span<T> a, Span<T> b) const {
    if constexpr (std::is_same_v<T, double>) {
      if (!is_moderate(sums.aa) || !is_moderate(sums.bb)) sums = rescaled(a, b);
    }
    if (sums.aa == 0 || sums.bb == 0) return {on_zero, static_cast<T>(NAN)};
    const double cosine = sums.ab / sqrt(sums.aa * sums.bb);
    return {Verdict::value, static_cast<T>(cosine > 1 ? 1 : cosine < -1 ? -1 : cosine)};
  }

  Verdict on_zero;  // Verdict::value gives NaN

 private:
  TWIN_COLD static Sums rescaled(Span<double> a, Span<double> b) {
    return lane_sums<1, Sums>(Scaled<Span<double>>(a), Scaled<Span<double>>(b), a.size, 0);
  }
};

template <Verdict OnZero, class Device>
twin_column cosine_similarity(Device& device) {
  return reduce_pairs(device, CosineSimilarity{OnZero});
}

}  // namespace twin
