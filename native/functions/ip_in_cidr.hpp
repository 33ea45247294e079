// ip_in_cidr, which takes the spellings that Python's ipaddress takes.
#pragma once

#include "functions/codecs.hpp"

namespace twin {

/// Reads addresses from the front of a text.
struct AddressReader {
  using Bits = unsigned __int128;

  TWIN_INLINE int peek() const { return at < text.size ? text[at] : -1; }
  TWIN_INLINE bool skip(char wanted) { return peek() == wanted && ++at; }
  TWIN_INLINE bool done() const { return at == text.size; }

  /// -1 with no digit, and over 255 if it is.
  TWIN_INLINE int number() {
    int value = -1;
    for (; peek() >= '0' && peek() <= '9'; ++at) {
      value = lesser(greater(value, 0) * 10 + peek() - '0', 999);
    }
    return value;
  }

  /// Or -1, with nothing read.
  TWIN_INLINE int64_t dotted() {
    const int64_t start = at;
    int64_t bits = 0;
    for (int part = 0; part < 4; ++part) {
      const bool parted = part == 0 || skip('.'), zero_first = peek() == '0';
      const int64_t first = at, value = number();
      if (!parted || value < 0 || value > 255 || (zero_first && at > first + 1)) {
        return at = start, -1;
      }
      bits = bits << 8 | value;
    }
    return bits;
  }

  /// The address's width in bits, or 0 if it is malformed.
  TWIN_INLINE int address(Bits& bits) {
    if (const int64_t four = dotted(); four >= 0) return bits = four, 32;
    Bits head = 0;
    int groups = 0, before_gap = -1;
    bits = 0;
    if (skip(':')) {
      if (!skip(':')) return 0;
      before_gap = 0;
    }
    while (groups <= 8 && (groups != before_gap || hex_digit(peek()) >= 0)) {
      if (const int64_t four = dotted(); four >= 0) {
        bits = bits << 32 | four, groups += 2;
        break;
      }
      int value = 0, digits = 0;
      for (; digits < 4 && hex_digit(peek()) >= 0; ++digits)
        value = value << 4 | hex_digit(text[at++]);
      if (!digits) return 0;
      bits = bits << 16 | value, ++groups;
      if (!skip(':')) break;
      if (before_gap < 0 && skip(':')) before_gap = groups, head = bits, bits = 0;
    }
    if (before_gap < 0 ? groups != 8 : groups > 7) return 0;
    if (before_gap > 0) bits |= head << 16 * (8 - before_gap);
    if (skip('%')) {  // a zone
      const int64_t first = at;
      while (!done() && peek() != '%' && peek() != '/') ++at;
      if (at == first) return 0;
    }
    return 128;
  }

  /// A length, or for IPv4 a netmask or a hostmask. -1 if it is none.
  TWIN_INLINE int prefix(int width) {
    if (!skip('/')) return width;
    const int64_t mask = width == 32 ? dotted() : -1;
    if (mask < 0) return number();
    const auto ones = static_cast<uint32_t>(mask);
    if (!(~ones & (~ones + 1))) return count_bits(ones);
    return ones & (ones + 1) ? -1 : count_bits(~ones);
  }

  Bytes text;
  int64_t at = 0;
};

struct IpInCidr {
  TWIN_INLINE Outcome<bool> operator()(Bytes address, Bytes network) const {
    AddressReader of_address{address}, of_network{network};
    AddressReader::Bits bits = 0, base = 0;
    const int width = of_network.address(base), prefix = of_network.prefix(width);
    if (!width || prefix < 0 || prefix > width || !of_network.done()) return {Verdict::failure};
    const int own_width = of_address.address(bits);
    if (!own_width || !of_address.done()) return {Verdict::null};
    return {Verdict::value,
            own_width == width && (!prefix || !((bits ^ base) >> (width - prefix)))};
  }
};

template <class Device>
twin_column ip_in_cidr(Device& device) {
  return map_rows<Strings, 2>(device, IpInCidr{});
}

}  // namespace twin
