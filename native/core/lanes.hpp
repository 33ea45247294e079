// Threads that share one row: a warp, or one thread by itself. Row logic is written for any width.
#pragma once

#include <type_traits>

#include "core/portable.hpp"

namespace twin {

/// Every lane must make each of these calls.
template <int Width>
struct Lanes {
  static constexpr int width = Width;

  /// The `value` of another lane, whose number wraps round.
  template <class T>
  TWIN_INLINE T from([[maybe_unused]] int other, T value) const {
#ifdef __CUDA_ARCH__
    if constexpr (Width > 1) value = __shfl_sync(~0u, value, other & (Width - 1));
#endif
    return value;
  }

  /// A bit for each lane that passes true.
  TWIN_INLINE uint32_t which(bool chosen) const {
    uint32_t lanes = chosen;
#ifdef __CUDA_ARCH__
    if constexpr (Width > 1) lanes = __ballot_sync(~0u, chosen);
#endif
    return lanes;
  }

  /// Lets each lane see what the others have written.
  TWIN_INLINE void sync() const {
#ifdef __CUDA_ARCH__
    if constexpr (Width > 1) __syncwarp();
#endif
  }

  TWIN_INLINE int32_t sum(int32_t value) const {
#if __CUDA_ARCH__ >= 800
    if constexpr (Width > 1) value = __reduce_add_sync(~0u, value);
#else
    for (int half = Width / 2; half > 0; half /= 2) value += from(lane ^ half, value);
#endif
    return value;
  }

  template <class T>
  TWIN_INLINE T max(T value) const {
    for (int half = Width / 2; half > 0; half /= 2)
      value = greater(value, from(lane ^ half, value));
    return value;
  }

  /// The least of this lane's `value` and those of the lanes before it.
  TWIN_INLINE int32_t least_so_far(int32_t value) const {
    for (int gap = 1; gap < Width; gap *= 2) {
      value = lesser(value, from(greater(lane - gap, 0), value));
    }
    return value;
  }

  int lane = 0;
};

using Solo = Lanes<1>;
using Warp = Lanes<32>;

}  // namespace twin
