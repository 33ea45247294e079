// damerau_levenshtein in linear space (Zhao and Sahni, 2019): a swap is worth trying only when its
// two characters are neighbours in at least one of the strings.
//
// Lanes share a row of the table. What a cell takes from its left is a running minimum.
#pragma once

#include "drivers/string_pairs.hpp"

namespace twin {

struct DamerauLevenshtein {
  using Result = int32_t;
  static constexpr int64_t most_cells = int64_t{1} << 24;
  static constexpr int scratch_words = 4;
  static constexpr bool has_quick = false;

  template <class Lanes>
  TWIN_INLINE Result operator()(Lanes lanes, Characters across, Characters down, bool,
                                uint32_t* scratch) const {
    constexpr int32_t never = 1 << 30;
    const auto columns = static_cast<int32_t>(across.size);
    if (down.size == 0) return columns;
    int32_t *older = reinterpret_cast<int32_t*>(scratch), *above = older + columns + 1;
    int32_t* row = above + columns + 1;
    int32_t* const swap_down = row + columns + 1;  // from the column's last match, less its row
    for (int j = lanes.lane; j <= columns; j += Lanes::width) {
      above[j] = j, older[j] = swap_down[j] = never;
    }
    for (int i = 1; i <= down.size; ++i) {
      row[0] = i;
      lanes.sync();
      int32_t from_left = i, swap_across = never;  // both less their column
      for (int first = 1; first <= columns; first += Lanes::width) {
        const int j = lesser(first + lanes.lane, columns);
        const bool mine = j == first + lanes.lane, same = down[i - 1] == across[j - 1];
        swap_across = lesser(swap_across, lanes.least_so_far(same ? older[j - 1] - j : never));
        int32_t cell = lesser(above[j - 1] + !same, above[j] + 1);
        if (same && mine && j > 1) swap_down[j] = above[j - 2] - i;
        if (!same && j > 1 && across[j - 2] == down[i - 1]) cell = lesser(cell, swap_down[j] + i);
        if (!same && i > 1 && down[i - 2] == across[j - 1]) cell = lesser(cell, swap_across + j);
        from_left = lesser(from_left, lanes.least_so_far(cell - j));
        if (mine) row[j] = from_left + j;
        from_left = lanes.from(-1, from_left), swap_across = lanes.from(-1, swap_across);
      }
      int32_t* const spare = older;
      older = above, above = row, row = spare;
      lanes.sync();
    }
    return above[columns];
  }
};

template <class Device>
twin_column damerau_levenshtein(Device& device) {
  return measure_pairs(device, DamerauLevenshtein{});
}

}  // namespace twin
