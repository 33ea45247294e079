// vocabulary_id: Categorify's id of each string or 64-bit integer.
//
// Each call hashes the vocabulary anew, which costs little beside a batch, and leaves nothing on
// the GPU that the plugin could not spill.
#pragma once

#include "core/mixing.hpp"
#include "drivers/rows.hpp"

namespace twin {

/// Up to eight bytes from `at`, the first one lowest.
TWIN_INLINE uint64_t word_at(Bytes key, int64_t at) {
  uint64_t word = 0;
  TWIN_UNROLL
  for (int i = 0; i < 8; ++i) {
    if (at + i < key.size) word |= uint64_t{key[at + i]} << 8 * i;
  }
  return word;
}

/// Open addressing over distinct keys, which are packed as KeyIndex.java describes.
struct KeyIndex {
  /// One load settles a key of up to eight bytes.
  struct alignas(16) Slot {
    uint64_t head;
    uint32_t size;
    uint32_t number;  // the key's place plus one, or 0 in a free slot
  };

  TWIN_INLINE Bytes key_at(int64_t place) const {
    const auto* offsets = reinterpret_cast<const int32_t*>(packed) + place;
    return {packed + offsets[0], offsets[1] - offsets[0]};
  }

  /// Whether the key's offsets, and the bytes that they point to, lie before `end`.
  TWIN_INLINE bool holds(int64_t place, const uint8_t* end) const {
    const int64_t size = end - packed;
    if (4 * (place + 2) > size) return false;
    const auto* offsets = reinterpret_cast<const int32_t*>(packed) + place;
    return 0 <= offsets[0] && offsets[0] <= offsets[1] && offsets[1] <= size;
  }

  TWIN_INLINE uint64_t hash(Bytes key, uint64_t head) const {
    uint64_t hash = mixed(seed ^ head);
    for (int64_t at = 8; at < key.size; at += 8) hash = mixed(hash ^ word_at(key, at));
    return hash;
  }

  TWIN_INLINE void insert(int64_t place) const {
    const Bytes key = key_at(place);
    const uint64_t head = word_at(key, 0);
    uint64_t at = hash(key, head);
    while (claim(&slots[at & mask].number, place + 1)) ++at;
    slots[at & mask].head = head;
    slots[at & mask].size = key.size;
  }

  /// The key's place, or -1.
  TWIN_INLINE int64_t find(Bytes key, uint64_t head) const {
    for (uint64_t at = hash(key, head);; ++at) {
      const Slot slot = slots[at & mask];
      if (!slot.number) return -1;
      bool same = slot.head == head && slot.size == key.size;
      for (int64_t i = 8; same && i < key.size; ++i) same = key_at(slot.number - 1)[i] == key[i];
      if (same) return slot.number - 1;
    }
  }

  const uint8_t* packed;
  Slot* slots;
  uint64_t mask, seed;
};

struct VocabularyId {
  TWIN_INLINE int64_t operator()(Bytes key) const { return id(index.find(key, word_at(key, 0))); }
  TWIN_INLINE int64_t operator()(int64_t key) const { return id(index.find({nullptr, 8}, key)); }
  TWIN_INLINE int64_t id(int64_t place) const { return place < 0 ? unseen : first + place; }

  KeyIndex index;
  int64_t first, unseen;
};

/// The columns are the values, and one row of packed keys that starts its buffer. The options are
/// the number of keys, the first key's id, the id of any other value, and a seed for the hash.
template <class Device>
twin_column vocabulary_id(Device& device) {
  const int64_t keys = device.option_within(0, 0, max_size / 4);
  int64_t slots = 1;
  while (slots <= 2 * keys) slots *= 2;
  const Strings table(device.column(1));
  const KeyIndex index{table.bytes, device.template allocate<KeyIndex::Slot>(slots),
                       static_cast<uint64_t>(slots - 1),
                       static_cast<uint64_t>(device.option(3, 0))};
  device.fill(index.slots, 0, slots * sizeof(KeyIndex::Slot));
  Report* report = new_report(device);
  device.for_each(device.rows() ? keys : 0, [=] TWIN_HD(int64_t place) {
    if (!index.holds(place, table[0].data + table[0].size)) return raise_to(&report->failure, 1);
    index.insert(place);
  });
  require(!device.read(report).failure, "the keys are not packed as the options say");

  const VocabularyId id{index, device.option(1, 0), device.option(2, -1)};
  const twin_column& values = device.column(0);
  if (values.type == TWIN_INT64)
    return map_values(device, TWIN_INT64, id, Numbers<int64_t>(values));
  return map_values(device, TWIN_INT64, id, Strings(values));
}

}  // namespace twin
