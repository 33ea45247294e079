// url_encode (java.net.URLEncoder, as Spark calls it) and url_quote (RFC 3986).
#pragma once

#include "core/utf8.hpp"
#include "drivers/rewrite.hpp"

namespace twin {

enum class UrlDialect { form, rfc3986 };

template <UrlDialect Dialect>
struct UrlEncode {
  static constexpr int growth = 3;
  static constexpr Verdict on_fault = Verdict::failure;  // it finds none

  template <bool Validate>
  TWIN_INLINE Plan plan(const Context& context) const {
    const Window& text = context.text;
    const Mask plain =
        text.within<'0', '9'>() | text.folded().within<'a', 'z'>() | text.within<'-', '.'>() |
        text.is<'_'>() |
        (Dialect == UrlDialect::form ? text.is<'*'>() | text.is<' '>() : text.is<'~'>());
    utf8::InvalidBytes damage;
    if constexpr (Validate) damage = utf8::find_damage<1>(text, ~Mask{0}, ~context.row_start);
    const uint32_t kept = ~own(damage.rest);
    const uint32_t replaced = own(damage.first);
    return {{kept, kept & ~own(plain), replaced}, replaced, replaced | ~kept, 0, 0};
  }

  TWIN_INLINE ByteRewrite spell(const Context&, const Chunk& chunk) const {
    ByteRewrite spelling;
    TWIN_UNROLL
    for (int k = 0; k < 8; ++k) {
      const uint32_t word = chunk.word[k];
      // Of the bytes that stay, only a space has its low five bits clear.
      const uint32_t spaces = ~((word & 0x1F1F1F1F) + 0x1F1F1F1F) >> 5 & 0x01010101;
      spelling.alone.word[k] = Dialect == UrlDialect::form ? word + spaces * ('+' - ' ') : word;
      spelling.second.word[k] = hex_digits(word >> 4 & 0x0F0F0F0F);
      spelling.third.word[k] = hex_digits(word & 0x0F0F0F0F);
    }
    return spelling;
  }

  TWIN_INLINE static const char* replacement() { return "%EF%BF%BD"; }

 private:
  /// Four values from 0 to 15, one in each byte, as upper-case digits.
  TWIN_INLINE static uint32_t hex_digits(uint32_t values) {
    const uint32_t letters = (values + 0x06060606) >> 4 & 0x01010101;
    return values + 0x30303030 + letters * ('A' - '9' - 1);
  }
};

template <UrlDialect Dialect, class Device>
twin_column url_encode(Device& device) {
  return rewrite(device, UrlEncode<Dialect>{}, Strings(device.column(0))).value();
}

}  // namespace twin
