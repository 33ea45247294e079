// jaccard, with a hash set of each string's n-grams. Its option is n.
#pragma once

#include "drivers/string_pairs.hpp"

namespace twin {

/// A slot holds 1 more than the place at which its gram starts, or 0.
struct Grams {
  TWIN_INLINE Grams(Characters text, int n, uint32_t* slots)
      : text(text.data),
        size(static_cast<int>(lesser<int64_t>(n, text.size))),
        count(text.size - size + 1),
        slots(slots) {}

  /// Whether the gram was there already. With a `place` of its own, it is added.
  TWIN_INLINE bool find(const uint32_t* gram, int64_t place = -1) const {
    uint32_t hash = 0;
    for (int i = 0; i < size; ++i) hash = (hash + gram[i] + (hash >> 15)) * 0x9E3779B1;
    for (int64_t at = hash * static_cast<uint64_t>(2 * count) >> 32;; ++at) {
      if (at == 2 * count) at = 0;
      const uint32_t held = place < 0 ? slots[at] : claim(slots + at, place + 1);
      if (!held) return false;
      int same = 0;
      while (same < size && text[held - 1 + same] == gram[same]) ++same;
      if (same == size) return true;
    }
  }

  const uint32_t* text;
  int size;
  int64_t count;
  uint32_t* slots;
};

struct Jaccard {
  using Result = double;
  static constexpr int64_t most_cells = INT64_MAX;
  static constexpr int scratch_words = 2;
  static constexpr bool has_quick = false;

  template <class Lanes>
  TWIN_INLINE Result operator()(Lanes lanes, Characters longer, Characters shorter, bool,
                                uint32_t* scratch) const {
    const Grams a(longer, n, scratch), b(shorter, n, scratch + 2 * a.count);
    if (a.size != b.size) return 0;
    for (int64_t i = lanes.lane; i < 2 * (a.count + b.count); i += Lanes::width) scratch[i] = 0;
    lanes.sync();
    int32_t in_a = 0, in_b = 0, in_both = 0;
    for (int64_t i = lanes.lane; i < a.count; i += Lanes::width) in_a += !a.find(a.text + i, i);
    lanes.sync();
    for (int64_t i = lanes.lane; i < b.count; i += Lanes::width) {
      if (!b.find(b.text + i, i)) ++in_b, in_both += a.find(b.text + i);
    }
    const double common = lanes.sum(in_both);
    return common / (lanes.sum(in_a) - common + lanes.sum(in_b));
  }

  int n;
};

template <class Device>
twin_column jaccard(Device& device) {
  return measure_pairs(device, Jaccard{static_cast<int>(device.option_within(0, 1, 64))});
}

}  // namespace twin
