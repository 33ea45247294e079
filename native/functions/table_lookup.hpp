// table_lookup and vocabulary_id: the row of a workflow's table that has each key.
//
// KeyIndex.java builds the hash table, and describes it. This file only searches it.
#pragma once

#include "core/mixing.hpp"
#include "drivers/rows.hpp"

namespace twin {

constexpr int most_key_parts = 8;

/// One part of one key. A number is its eight bytes.
struct KeyPart {
  /// Up to eight bytes from `at`, the first one lowest.
  TWIN_INLINE uint64_t word(int64_t at) const {
    uint64_t word = number;
    TWIN_UNROLL
    for (int i = 0; i < 8; ++i) {
      if (bytes && at + i < size) word |= uint64_t{bytes[at + i]} << 8 * i;
    }
    return word;
  }

  const uint8_t* bytes;
  uint64_t number;
  int32_t size;  // -1 for a null
};

/// Strings, or numbers of eight bytes.
struct KeyColumn : Rows {
  KeyColumn() = default;
  explicit KeyColumn(const twin_column& column)
      : Rows(column),
        is_number(column.type == TWIN_INT64 || column.type == TWIN_FLOAT64),
        offsets(column.offsets),
        values(column.values) {
    require(is_number || column.type == TWIN_STRING || column.type == TWIN_BINARY,
            "expected keys that are strings or numbers of eight bytes");
  }

  TWIN_INLINE KeyPart operator[](int64_t row) const {
    if (!valid(row)) return {nullptr, 0, -1};
    const int64_t i = index(row);
    if (is_number) return {nullptr, static_cast<const uint64_t*>(values)[i], 8};
    return {static_cast<const uint8_t*>(values) + offsets[i], 0, offsets[i + 1] - offsets[i]};
  }

  bool is_number = false;
  const int32_t* offsets = nullptr;
  const void* values = nullptr;
};

struct KeyIndex {
  /// Calls visit(word) for each word of a row's key but the first.
  template <class Visit>
  TWIN_INLINE void for_later_words(int64_t row, Visit& visit) const {
    for (int i = 0; i < part_count; ++i) {
      const KeyPart part = parts[i][row];
      if (i) visit(static_cast<uint64_t>(int64_t{part.size}));
      for (int64_t at = i ? 0 : 8; at < part.size; at += 8) visit(part.word(at));
    }
  }

  /// The table's words. Past their end it gives zeros, so that no index is unsafe.
  struct Words {
    TWIN_INLINE uint64_t operator[](uint64_t at) const { return at < count ? words[at] : 0; }

    const uint64_t* words;
    uint64_t count;
  };

  struct Hash {
    TWIN_INLINE void operator()(uint64_t word) { value = mixed(value ^ word); }

    uint64_t value;
  };

  struct Comparison {
    TWIN_INLINE void operator()(uint64_t word) { same = same && words[++at] == word; }

    Words words;
    uint64_t at;
    bool same;
  };

  /// The row of the table that has the key of `row`, or -1.
  TWIN_INLINE int64_t find(int64_t row) const {
    const Words words{reinterpret_cast<const uint64_t*>(table.bytes),
                      static_cast<uint64_t>(table.offsets[1]) / 8};
    const KeyPart first = parts[0][row];
    const uint64_t head = first.word(0);
    Hash hash{mixed(seed ^ head)};
    for_later_words(row, hash);
    for (uint64_t probe = 0; probe <= mask; ++probe) {
      const uint64_t slot = 2 * ((hash.value + probe) & mask), entry = words[slot + 1];
      const uint32_t place = static_cast<uint32_t>(entry);
      if (!place) break;
      if (words[slot] != head || static_cast<int32_t>(entry >> 32) != first.size) continue;
      if (part_count == 1 && first.size <= 8) return place - 1;
      Comparison comparison{words, place, true};
      for_later_words(row, comparison);
      if (comparison.same) return static_cast<uint32_t>(words[place]);
    }
    return -1;
  }

  Strings table;
  uint64_t mask, seed;
  int part_count;
  KeyColumn parts[most_key_parts];
};

/// The columns are the parts of the keys, and then one string that starts its buffer and holds the
/// index. The options are log2 of the number of slots, the seed of the hash, the result for the
/// table's first row, and the result for a key that it lacks. With `KeepsNulls` a key whose first
/// part is null gives null; otherwise null is a value like any other.
template <bool KeepsNulls, class Device>
twin_column table_lookup(Device& device) {
  const int part_count = device.column_count() - 1;
  require(part_count >= 1 && part_count <= most_key_parts, "wrong number of columns");
  KeyIndex index{Strings(device.column(part_count)),
                 (uint64_t{1} << device.option_within(0, 0, 30)) - 1,
                 static_cast<uint64_t>(device.option(1, 0)),
                 part_count,
                 {}};
  for (int i = 0; i < part_count; ++i) index.parts[i] = KeyColumn(device.column(i));
  const int64_t first = device.option(2, 0), missing = device.option(3, -1);
  int64_t* results = device.template allocate<int64_t>(device.rows());
  device.for_each(device.rows(), [=] TWIN_HD(int64_t row) {
    const int64_t found = index.find(row);
    results[row] = found < 0 ? missing : first + found;
  });
  const uint8_t* validity = KeepsNulls ? inherit_validity(device, index.parts[0]) : nullptr;
  return make_column(TWIN_INT64, device.rows(), validity, results);
}

}  // namespace twin
