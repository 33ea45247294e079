// crc32, luhn_check and find_in_set. The options of luhn_check are a table of classes.
#pragma once

#include "core/unicode.hpp"
#include "core/utf8.hpp"
#include "drivers/rows.hpp"

namespace twin {

struct Crc32 {
  TWIN_INLINE int64_t operator()(Bytes data) const {
    uint32_t crc = ~0u;
    for (int64_t i = 0; i < data.size; ++i) crc = crc >> 8 ^ remainders[(crc ^ data[i]) & 0xFF];
    return ~crc;
  }

  const uint32_t* remainders;
};

struct LuhnCheck {
  TWIN_INLINE bool operator()(Bytes text) const {
    uint64_t sum = 0, shifted = 0;  // if this digit is the last, and if one more follows
    for (utf8::Reader reader{text}; reader.more();) {
      const uint32_t code = reader.next(), value = classes.class_of(code) - digit;
      if (code > 0xFFFF || value > 9) return false;
      const uint64_t before = sum;
      sum = shifted + value, shifted = before + 2 * value - (value > 4 ? 9 : 0);
    }
    return text.size > 0 && sum % 10 == 0;
  }

  UnicodeTable classes;
};

struct FindInSet {
  TWIN_INLINE Outcome<int32_t> operator()(Bytes item, Bytes items) const {
    int32_t place = 1;
    int64_t matched = 0;  // or -1 once this entry differs
    for (int64_t i = 0; i < items.size; ++i) {
      if (items[i] != ',') {
        matched =
            matched >= 0 && matched < item.size && item[matched] == items[i] ? matched + 1 : -1;
      } else if (matched == item.size) {
        break;
      } else {
        ++place, matched = 0;
      }
    }
    return {Verdict::value, matched == item.size ? place : 0};
  }
};

template <class Device>
twin_column crc32(Device& device) {
  uint32_t* remainders = device.template allocate<uint32_t>(256);
  device.for_each(256, [=] TWIN_HD(int64_t byte) {
    auto crc = static_cast<uint32_t>(byte);
    for (int bit = 0; bit < 8; ++bit) crc = crc >> 1 ^ (crc & 1 ? 0xEDB88320 : 0);
    remainders[byte] = crc;
  });
  return map_values(device, TWIN_INT64, Crc32{remainders}, Strings(device.column(0)));
}

template <class Device>
twin_column luhn_check(Device& device) {
  return map_values(device, TWIN_BOOL, LuhnCheck{{device, 0}}, Strings(device.column(0)));
}

template <class Device>
twin_column find_in_set(Device& device) {
  return map_rows<Strings, 2>(device, FindInSet{});
}

}  // namespace twin
