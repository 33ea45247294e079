// url_decode and its variants: java.net.URLDecoder with UTF-8, as Spark calls it.
//
// Each run of escapes is decoded as UTF-8 apart from the raw text around it.
//
// Option 0 (default 1) is "lenient". Java 17 reads an escape's two characters with
// Integer.parseInt, which takes a sign (%+1, %-0) and any script's digits; Java 25 does not.
#pragma once

#include "core/utf8.hpp"
#include "drivers/rewrite.hpp"
#include "drivers/rows.hpp"

namespace twin {

/// Character.digit(c, 16) for the characters that fit one Java char; -1 for a non-digit.
TWIN_COLD int java_hex_digit(int c) {
  if (c >= 0xFF10) c -= 0xFF10 - '0';  // full-width forms mirror ASCII
  if (c >= '0' && c <= '9') return c - '0';
  if ((c | 0x20) >= 'a' && (c | 0x20) <= 'f') return (c | 0x20) - 'a' + 10;
  // The zero of each script, from the Unicode Character Database (category Nd).
  static constexpr uint16_t zeros[] = {0x0660, 0x06F0, 0x07C0, 0x0966, 0x09E6, 0x0A66, 0x0AE6,
                                       0x0B66, 0x0BE6, 0x0C66, 0x0CE6, 0x0D66, 0x0DE6, 0x0E50,
                                       0x0ED0, 0x0F20, 0x1040, 0x1090, 0x17E0, 0x1810, 0x1946,
                                       0x19D0, 0x1A80, 0x1A90, 0x1B50, 0x1BB0, 0x1C40, 0x1C50,
                                       0xA620, 0xA8D0, 0xA900, 0xA9D0, 0xA9F0, 0xAA50, 0xABF0};
  for (const int zero : zeros) {
    if (c >= zero && c < zero + 10) return c - zero;
  }
  return -1;
}

/// A value read from the text, or -1, and how many bytes it took.
struct Token {
  int value;
  int length;
};

/// Reads one character as a hexadecimal digit of any script.
template <class Byte>
TWIN_INLINE Token read_digit(Byte byte) {
  if (byte(0) < 0) return {-1, 0};
  const auto [length, valid] = utf8::read_sequence(byte);
  if (!valid || length == 4) return {-1, length};
  int c = length == 1 ? byte(0) : byte(0) & 0x7F >> length;
  for (int i = 1; i < length; ++i) c = c << 6 | (byte(i) & 0x3F);
  return {java_hex_digit(c), length};
}

struct UrlDecode {
  static constexpr int growth = 1;
  Verdict on_fault;
  bool lenient;

  template <bool Validate>
  TWIN_INLINE Plan plan(const Context& context) const {
    const Window& text = context.text;
    const Escapes escapes = find_escapes(context);
    const Mask inside = escapes.last >> 2 | escapes.last >> 1;
    const uint32_t faults = own(escapes.percent & ~(escapes.last >> 2));
    if constexpr (!Validate) return {{own(~inside), 0, 0}, 0, 0, faults, 0};

    const Mask joined = ~context.row_start;
    const utf8::InvalidBytes raw = utf8::find_damage<1>(text, ~Mask{0}, joined);
    const utf8::InvalidBytes escaped =
        utf8::find_damage<3>(decode(context, escapes), escapes.last, joined << 2);
    const uint32_t replaced = own(raw.first | escaped.first);
    const uint32_t dropped = own(raw.rest | escaped.rest);
    const uint32_t suspects = lenient ? faults & own(text.bit[7] >> 1 | text.bit[7] >> 2) : 0;
    return {{own(~inside) & ~dropped, replaced, 0},
            replaced,
            replaced | dropped,
            faults,
            suspects ? before_foreign_digits(text, suspects) : 0};
  }

  TWIN_INLINE ByteRewrite spell(const Context& context, const Chunk&) const {
    return {to_chunk(decode(context, find_escapes(context)).own_planes()), {}, {}};
  }

  TWIN_INLINE static const char* replacement() { return "\xEF\xBF\xBD"; }

  /// The plain row logic, which also reads digits outside ASCII.
  TWIN_INLINE Verdict operator()(Bytes url, Sink& sink) const {
    bool verbatim = false;
    for (int64_t i = 0; i < url.size && !verbatim; ++i) {
      verbatim = url[i] == '%' && read_escape(url, i).value < 0;
    }
    if (verbatim && on_fault != Verdict::value) return on_fault;

    for (int64_t at = 0; at < url.size;) {
      // The next four bytes of the same kind, escaped or raw.
      const bool escaped = url[at] == '%' && !verbatim;
      Token units[4];
      int64_t ahead = at;
      for (Token& unit : units) {
        const bool same_kind = ahead < url.size && (url[ahead] == '%' && !verbatim) == escaped;
        unit = !same_kind ? Token{-1, 0} : escaped ? read_escape(url, ahead) : Token{url[ahead], 1};
        ahead += unit.length;
      }
      if (units[0].value == '+' && !escaped && !verbatim) units[0].value = ' ';
      const auto [length, valid] = utf8::read_sequence([&](int i) { return units[i].value; });
      for (int i = 0; i < (valid ? length : 3); ++i) {
        sink.put(static_cast<uint8_t>(valid ? units[i].value : utf8::replacement >> 8 * i));
      }
      for (int i = 0; i < length; ++i) at += units[i].length;
    }
    return Verdict::value;
  }

 private:
  struct Escapes {
    Mask percent;
    Mask last;  // the second digit of each well-formed escape, where its byte is put out
  };

  TWIN_INLINE Escapes find_escapes(const Context& context) const {
    const Window& text = context.text;
    const Mask joined = ~context.row_start;
    const Mask percent = text.is<'%'>() & ~context.verbatim;
    const Mask hex = text.within<'0', '9'>() | text.folded().within<'a', 'f'>();
    const Mask sign = lenient ? text.is<'+'>() | (text.is<'-'>() & text.is<'0'>() >> 1) : 0;
    const Mask first = percent << 1 & (hex | sign) & joined;
    return {percent, first << 1 & hex & joined};
  }

  /// The text with each escape's byte in place of its second digit, and spaces for plus signs.
  TWIN_INLINE static Window decode(const Context& context, const Escapes& escapes) {
    const Mask(&bit)[8] = context.text.bit;
    // A digit's value is its low four bits, plus 9 for a letter. A sign has neither bit 4 nor 6.
    const Mask letter = bit[6];
    const Mask value[4] = {bit[0] ^ letter, bit[1] ^ (letter & bit[0]),
                           bit[2] ^ (letter & bit[0] & bit[1]), bit[3] | letter};
    const Mask plus = context.text.is<'+'>() & ~context.verbatim;
    Window decoded;
    TWIN_UNROLL
    for (int k = 0; k < 4; ++k) {
      const Mask high_digit = (value[k] & (bit[4] | letter)) << 1;
      decoded.bit[k] = (escapes.last & value[k]) | (~escapes.last & bit[k] & ~plus);
      decoded.bit[k + 4] = (escapes.last & high_digit) | (~escapes.last & bit[k + 4]);
    }
    return decoded;
  }

  /// Those of the percent signs in `suspects` that have a non-ASCII digit in the next two places.
  TWIN_COLD static uint32_t before_foreign_digits(Window text, uint32_t suspects) {
    uint32_t found = 0;
    for (; suspects; suspects &= suspects - 1) {
      const int percent = margin + lowest_bit(suspects);
      const int at = percent + (text.byte(percent + 1) < 0x80 ? 2 : 1);
      if (read_digit([&](int i) -> int { return text.byte(at + i); }).value >= 0) {
        found |= 1u << (percent - margin);
      }
    }
    return found;
  }

  TWIN_INLINE Token read_escape(Bytes url, int64_t percent) const {
    const auto from = [&](int64_t at) {
      return [=](int i) -> int { return at + i < url.size ? url[at + i] : -1; };
    };
    const Token high = read_digit(from(percent + 1));
    const Token low = read_digit(from(percent + 1 + high.length));
    const int length = 1 + high.length + low.length;
    if (low.value < 0 || (!lenient && length != 3)) return {-1, length};
    if (high.value >= 0) return {high.value << 4 | low.value, length};
    const bool signed_digit =
        url[percent + 1] == '+' || (url[percent + 1] == '-' && low.value == 0);
    return {lenient && signed_digit ? low.value : -1, length};
  }
};

template <Verdict OnFault, class Device>
twin_column url_decode(Device& device) {
  const UrlDecode codec{OnFault, device.option(0, 1) != 0};
  const Strings urls(device.column(0));
  if (const auto result = rewrite(device, codec, urls)) return *result;
  return map_strings(device, codec);
}

}  // namespace twin
