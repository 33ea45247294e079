// atan2 by fdlibm's method and coefficients, which Java prescribes. CUDA's own rounds differently.
#pragma once

#include <cmath>

#include "drivers/rows.hpp"

namespace twin {

struct Atan2 {
  TWIN_INLINE Outcome<double> operator()(double y, double x) const {
    constexpr double pi_tail = 1.2246467991473531772e-16;
    y += 0.0, x += 0.0;  // as Spark does, which drops the sign of a zero
    if (x != x || y != y) return {Verdict::value, NAN};
    if (y == 0) return {Verdict::value, x < 0 ? M_PI : 0};
    const bool x_endless = fabs(x) == INFINITY, y_endless = fabs(y) == INFINITY;
    double angle = M_PI_2;
    if (x_endless) {
      angle = y_endless ? (x < 0 ? 3 : 1) * M_PI_4 : x < 0 ? M_PI : 0;
    } else if (x != 0 && !y_endless) {
      const int64_t gap = (high_word(y) - high_word(x)) >> 20;  // about that of the exponents
      if (gap <= 60) angle = x < 0 && gap < -60 ? 0 : arctangent(fabs(y / x));
      if (x < 0) angle = M_PI - (angle - pi_tail);
    }
    return {Verdict::value, copysign(angle, y)};
  }

  TWIN_INLINE static int64_t high_word(double x) {
    int64_t bits;
    memcpy(&bits, &x, sizeof bits);
    return bits >> 32 & 0x7FFFFFFF;
  }

  /// From a nearby angle that is known in two parts, by a polynomial in what remains.
  TWIN_INLINE static double arctangent(double t) {
    if (t < 0x1p-29) return t;
    double head = 0, tail = 0;
    if (t >= 2.4375) {
      head = M_PI_2, tail = 6.12323399573676603587e-17, t = -1 / t;
    } else if (t >= 1.1875) {
      head = 9.82793723247329054082e-01, tail = 1.39033110312309984516e-17;
      t = (t - 1.5) / (1 + 1.5 * t);
    } else if (t >= 0.6875) {
      head = M_PI_4, tail = 3.06161699786838301793e-17, t = (t - 1) / (t + 1);
    } else if (t >= 0.4375) {
      head = 4.63647609000806093515e-01, tail = 2.26987774529616870924e-17;
      t = (2 * t - 1) / (2 + t);
    }
    const double plus[] = {1.62858201153657823623e-02, 4.97687799461593236017e-02,
                           6.66107313738753120669e-02, 9.09088713343650656196e-02,
                           1.42857142725034663711e-01, 3.33333333333329318027e-01};
    const double minus[] = {-3.65315727442169155270e-02, -5.83357013379057348645e-02,
                            -7.69187620504482999495e-02, -1.11111104054623557880e-01,
                            -1.99999999998764832476e-01};
    const double square = t * t, fourth = square * square;
    double even = 0, odd = 0;
    for (const double coefficient : plus) even = coefficient + fourth * even;
    for (const double coefficient : minus) odd = coefficient + fourth * odd;
    return head - ((t * (square * even + fourth * odd) - tail) - t);
  }
};

template <class Device>
twin_column atan2_of(Device& device) {
  return map_rows<Numbers<double>, 2>(device, Atan2{});
}

}  // namespace twin
