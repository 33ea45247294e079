// The step that hashes are made of.
#pragma once

#include "core/portable.hpp"

namespace twin {

/// SplitMix64's finalizer.
TWIN_INLINE uint64_t mixed(uint64_t z) {
  z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9;
  z = (z ^ z >> 27) * 0x94D049BB133111EB;
  return z ^ z >> 31;
}

}  // namespace twin
