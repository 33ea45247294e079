// base64, unbase64 and unhex, as Spark has them. Option 0 of base64 is 1 for a single line.
#pragma once

#include "drivers/rows.hpp"

namespace twin {

/// The value of a hexadecimal digit, or -1.
TWIN_INLINE int hex_digit(uint32_t byte) {
  if (byte - '0' < 10) return static_cast<int>(byte - '0');
  return (byte | 0x20) - 'a' < 6 ? static_cast<int>((byte | 0x20) - 'a' + 10) : -1;
}

struct Base64 {
  static constexpr int line_bytes = 57;

  TWIN_INLINE Verdict operator()(Bytes data, Sink& sink) const {
    for (int64_t at = 0, on_line = 0; at < data.size; at += 3, on_line += 3) {
      if (on_line == line_bytes && !one_line) sink.put('\r'), sink.put('\n'), on_line = 0;
      const int count = static_cast<int>(lesser<int64_t>(data.size - at, 3));
      uint32_t bits = 0;
      for (int i = 0; i < 3; ++i) bits = bits << 8 | (i < count ? data[at + i] : 0);
      for (int i = 0; i < 4; ++i) sink.put(i <= count ? symbol(bits >> (18 - 6 * i) & 63) : '=');
    }
    return Verdict::value;
  }

  TWIN_INLINE static uint8_t symbol(uint32_t v) {
    return v < 26 ? 'A' + v : v < 52 ? 'a' + v - 26 : v < 62 ? '0' + v - 52 : v == 62 ? '+' : '/';
  }

  bool one_line;
};

/// It takes what Java's MIME decoder takes.
struct Unbase64 {
  TWIN_INLINE Verdict operator()(Bytes text, Sink& sink) const {
    uint32_t bits = 0, group = 0;  // symbols in the unfinished group
    int64_t at = 0;
    for (; at < text.size && text[at] != '='; ++at) {
      const int value = value_of(text[at]);
      if (value < 0) continue;
      bits = bits << 6 | value;
      if (group) sink.put(bits >> (6 - 2 * group));
      group = (group + 1) % 4;
    }
    bool sound = group != 1;
    if (at < text.size)
      sound = group == 3 || (group == 2 && at + 1 < text.size && text[at + 1] == '=');
    for (; at < text.size; ++at) sound &= value_of(text[at]) < 0;
    return sound ? Verdict::value : Verdict::failure;
  }

  TWIN_INLINE static int value_of(uint32_t c) {
    if (c - 'A' < 26) return static_cast<int>(c - 'A');
    if (c - 'a' < 26) return static_cast<int>(c - 'a' + 26);
    return c - '0' < 10 ? static_cast<int>(c - '0' + 52) : c == '+' ? 62 : c == '/' ? 63 : -1;
  }
};

struct Unhex {
  TWIN_INLINE Verdict operator()(Bytes text, Sink& sink) const {
    for (int64_t at = -(text.size % 2); at < text.size; at += 2) {
      const int high = at < 0 ? 0 : hex_digit(text[at]), low = hex_digit(text[at + 1]);
      if (high < 0 || low < 0) return Verdict::null;
      sink.put(high << 4 | low);
    }
    return Verdict::value;
  }
};

template <class Device>
twin_column base64(Device& device) {
  return map_strings(device, Base64{device.option(0, 0) == 1});
}

template <class Device>
twin_column unbase64(Device& device) {
  return map_strings(device, Unbase64{}, TWIN_BINARY);
}

template <class Device>
twin_column unhex(Device& device) {
  return map_strings(device, Unhex{}, TWIN_BINARY);
}

}  // namespace twin
