// haversine and geohash, whose option is its length.
#pragma once

#include <cmath>

#include "drivers/rows.hpp"

namespace twin {

TWIN_INLINE Verdict check_place(double lat, double lon, double farthest_lon) {
  if (fabs(lat) > 90 || fabs(lon) > farthest_lon) return Verdict::failure;
  return lat == lat && lon == lon ? Verdict::value : Verdict::null;
}

struct Haversine {
  /// The haversine and 1 less it are each a sum of squares, so antipodes lose no digits.
  TWIN_INLINE Outcome<double> operator()(double lat1, double lon1, double lat2, double lon2) const {
    const Verdict verdict = greater(check_place(lat1, lon1, 360), check_place(lat2, lon2, 360));
    const double half = M_PI / 360, turn = (lon2 - lon1) * half;
    const double apart = (lat2 - lat1) * half, middle = (lat1 + lat2) * half;
    const double along = cos(turn), across = sin(turn);
    const double near = length(sin(apart) * along, cos(middle) * across);
    const double far = length(cos(apart) * along, sin(middle) * across);
    return {verdict, 2 * 6371.0088 * atan2(near, far)};
  }

  TWIN_INLINE static double length(double a, double b) { return sqrt(a * a + b * b); }
};

struct Geohash {
  TWIN_INLINE Verdict operator()(double lat, double lon, Sink& sink) const {
    double lat_middle = 0, lon_middle = 0, step = 90;
    for (uint32_t bit = 0, cell = 0; bit < 5 * precision; ++bit) {
      const bool upper = bit % 2 ? lat >= lat_middle : lon >= lon_middle;
      if (bit % 2) step /= 2;
      (bit % 2 ? lat_middle : lon_middle) += upper ? step : -step;
      cell = cell << 1 | upper;
      if (bit % 5 == 4) sink.put("0123456789bcdefghjkmnpqrstuvwxyz"[cell & 31]);
    }
    return check_place(lat, lon, 180);
  }

  uint32_t precision;
};

template <class Device>
twin_column haversine(Device& device) {
  return map_rows<Numbers<double>, 4>(device, Haversine{});
}

template <class Device>
twin_column geohash(Device& device) {
  const Geohash row{static_cast<uint32_t>(device.option_within(0, 1, 12))};
  return map_strings<Numbers<double>, 2>(device, row);
}

}  // namespace twin
