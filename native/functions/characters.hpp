// mask, strip_accents and chr. The options of the first two end in a Unicode table.
#pragma once

#include "core/unicode.hpp"
#include "core/utf8.hpp"
#include "drivers/rows.hpp"

namespace twin {

/// Each replacement is a character, or -1 for none.
struct MaskCharacters {
  TWIN_INLINE Verdict operator()(Bytes text, Sink& sink) const {
    for (utf8::Reader reader{text}; reader.more();) {
      const uint32_t code = reader.next();
      const bool is_pair = code > 0xFFFF;  // Spark sees its two surrogates
      const uint32_t kind = is_pair ? other : classes.class_of(code);
      const int64_t cover = kind == upper_case   ? for_upper
                            : kind == lower_case ? for_lower
                            : kind >= digit      ? for_digit
                                                 : for_other;
      utf8::write(cover < 0 ? code : cover, sink);
      if (is_pair && cover >= 0) utf8::write(cover, sink);
    }
    return Verdict::value;
  }

  int64_t for_upper, for_lower, for_digit, for_other;
  UnicodeTable classes;
};

struct StripAccents {
  TWIN_INLINE Verdict operator()(Bytes text, Sink& sink) const {
    for (utf8::Reader reader{text}; reader.more();) {
      const uint32_t code = reader.next(), bare = bare_letters.replacement(code);
      if (code < 0x300 || code > 0x36F) utf8::write(bare ? bare : code, sink);
    }
    return Verdict::value;
  }

  UnicodeTable bare_letters;
};

struct Chr {
  TWIN_INLINE Verdict operator()(int64_t code, Sink& sink) const {
    if (code >= 0) utf8::write(code & 0xFF, sink);
    return Verdict::value;
  }
};

template <class Device>
twin_column mask(Device& device) {
  const auto cover = [&](int i) { return device.option_within(i, -1, 0xFFFF); };
  return map_strings(device, MaskCharacters{cover(0), cover(1), cover(2), cover(3), {device, 4}});
}

template <class Device>
twin_column strip_accents(Device& device) {
  return map_strings(device, StripAccents{{device, 0}});
}

template <class Device>
twin_column chr(Device& device) {
  return map_strings<Numbers<int64_t>>(device, Chr{});
}

}  // namespace twin
