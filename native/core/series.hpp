// Sums over a run of ranks, in a time that does not grow with the run.
//
// The first terms are added one by one, and the rest by the Euler-Maclaurin formula, whose error
// from `smooth_from` on is under 1e-13.
#pragma once

#include <cmath>

#include "core/portable.hpp"

namespace twin::series {

constexpr double smooth_from = 64;
constexpr double short_run = 8;

/// 2^exponent - 1, which stays positive for the smallest exponents.
TWIN_COLD double exp2m1(double exponent) { return expm1(exponent * M_LN2); }

/// The sum of 1 / rank over the `count` ranks after the first `above`.
TWIN_COLD double reciprocals(int32_t above, int32_t count) {
  double sum = 0, u = above + 1.0;
  const double v = u + count - 1;
  for (; u <= v && (u < smooth_from || v - u < short_run); ++u) sum += 1 / u;
  if (u > v) return sum;
  const double a = 1 / (u * u), b = 1 / (v * v);
  return sum + log1p((v - u) / u) + (1 / u + 1 / v) / 2 + (a - b) / 12 - (a * a - b * b) / 120;
}

/// Likewise for 1 / log2(rank + 1).
TWIN_COLD double discounts(int32_t above, int32_t count) {
  // The sums through each of the first ranks, which most cutoffs stay within. They are written out
  // because nvcc leaves zeros in a static table that a constructor computes.
  constexpr int tabled = 32;
  static constexpr double through[tabled + 1] = {0,
                                                 1.0,
                                                 1.6309297535714575,
                                                 2.1309297535714578,
                                                 2.5616063116448506,
                                                 2.9484591188793923,
                                                 3.304666305987414,
                                                 3.6379996393207477,
                                                 3.9534645161064765,
                                                 4.254494511770457,
                                                 4.543559338088346,
                                                 4.8225022837394755,
                                                 5.092740438166795,
                                                 5.355389973203989,
                                                 5.611347998013804,
                                                 5.861347998013804,
                                                 6.10599854013203,
                                                 6.345811006700162,
                                                 6.5812199200668,
                                                 6.812598133226559,
                                                 7.040268381923513,
                                                 7.264512206141087,
                                                 7.4855769355985915,
                                                 7.703681227584123,
                                                 7.9190195066208195,
                                                 8.131765560174182,
                                                 8.342075478031335,
                                                 8.550090075707844,
                                                 8.755936908168279,
                                                 8.959731955258786,
                                                 9.161581041840885,
                                                 9.361581041840886,
                                                 9.559820905011446};
  if (above + count <= tabled) return through[above + count] - through[above];
  double sum = 0, u = above + 2.0;
  const double v = u + count - 1;
  for (; u <= v && (u < smooth_from || v - u < short_run); ++u) sum += 1 / log2(u);
  if (u > v) return sum;

  // li(v) - li(u) by its series in the logarithms, arranged so that nothing cancels.
  const double log_u = log(u), gap = log1p((v - u) / u), log_v = log_u + gap;
  double integral = log1p(gap / log_u), power = 1, difference = 0;
  for (double n = 1; n < 2 * log_v || difference > 1e-17 * integral; ++n) {
    const double inverse = 1 / n;
    difference = (difference * log_v + gap * power) * inverse;  // (log_v^n - log_u^n) / n!
    power *= log_u * inverse;
    integral += difference * inverse;
  }
  const auto slopes = [](double x, double l) {
    return (2 * l * l + 6 * l + 6) / (720 * x * x * x * l * l * l * l) - 1 / (12 * x * l * l);
  };
  const double ends = (1 / log_u + 1 / log_v) / 2 + slopes(v, log_v) - slopes(u, log_u);
  return sum + (integral + ends) * M_LN2;
}

}  // namespace twin::series
