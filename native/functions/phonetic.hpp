// soundex and nysiis. The options of nysiis are a table of capitals.
#pragma once

#include "core/unicode.hpp"
#include "core/utf8.hpp"
#include "drivers/rows.hpp"

namespace twin {

struct Soundex {
  TWIN_INLINE Verdict operator()(Bytes text, Sink& sink) const {
    if (text.size == 0 || letter(text[0]) >= 26) {
      for (int64_t i = 0; i < text.size; ++i) sink.put(text[i]);
      return Verdict::value;
    }
    sink.put('A' + letter(text[0]));
    char last = group(text[0]);
    for (int64_t i = 1; i < text.size && sink.size < 4; ++i) {
      const char next = group(text[i]);
      if (next > '0' && next != last) sink.put(next);
      if (next != '-') last = next;
    }
    while (sink.size < 4) sink.put('0');
    return Verdict::value;
  }

  TWIN_INLINE static uint32_t letter(uint8_t byte) { return (byte | 0x20u) - 'a'; }

  /// 0 parts two letters of one group, and - does not.
  TWIN_INLINE static char group(uint8_t byte) {
    return letter(byte) < 26 ? "0123012-02245501262301-202"[letter(byte)] : '0';
  }
};

/// A text's characters in upper case, and then `end` for ever.
struct Capitals {
  static constexpr uint32_t end = ~0u;

  TWIN_INLINE uint32_t next() {
    if (const uint32_t further = place ? table.replacement(code, place++) : 0) return further;
    if (!reader.more()) return end;
    code = reader.next();
    const uint32_t capital = table.replacement(code);
    place = capital != 0;
    return capital ? capital : code - 'a' < 26 ? code - 32 : code;
  }

  UnicodeTable table;
  utf8::Reader reader;
  uint32_t code = 0;
  int place = 0;
};

/// Nysiis.java has the rules on a whole name. Here it streams by, four characters at a time.
struct Nysiis {
  static constexpr uint32_t end = Capitals::end;

  /// The name with its start and its ending rewritten.
  struct Name {
    TWIN_INLINE explicit Name(Capitals text) : rest(text) {
      uint32_t y = end, z = end;
      for (uint32_t next; (next = text.next()) != end; ++left) y = z, z = next;
      if ((y == 'I' || y == 'E') && z == 'E') last = 'Y';
      if (((y == 'R' || y == 'N') && (z == 'T' || z == 'D')) || (y == 'D' && z == 'T')) last = 'D';
      left -= last != 0;
      a = rest.next(), b = rest.next(), c = rest.next();
      if (a == 'M' && b == 'A' && c == 'C') b = 'C';
      if (a == 'P' && (b == 'H' || b == 'F')) a = b = 'F';
      if (a == 'S' && b == 'C' && c == 'H') b = c = 'S';
      if (a == 'K' && b == 'N') advance();
      if (a == 'K') a = 'C';
    }

    /// The character `ahead` places on, of at most two.
    TWIN_INLINE uint32_t operator[](int ahead) const {
      if (ahead >= left) return end;
      return last && ahead == left - 1 ? last : ahead == 0 ? a : ahead == 1 ? b : c;
    }

    TWIN_INLINE void advance() { before = (*this)[0], a = b, b = c, c = rest.next(), --left; }

    Capitals rest;
    int64_t left = 0;
    uint32_t before = 0, a, b, c, last = 0;
  };

  /// Holds back its last three characters, which the rules for the ending may change.
  struct Key {
    TWIN_INLINE void push(uint32_t next) {
      if (x != end) utf8::write(x, sink);
      x = y, y = z, z = next;
    }

    TWIN_INLINE void finish() {
      if (z == 'S' && y != end) z = y, y = x, x = end;
      if (y == 'A' && z == 'Y') y = end;
      if (z == 'A' && y != end) z = end;
      for (int i = 0; i < 3; ++i) push(end);
    }

    Sink& sink;
    uint32_t x = end, y = end, z = end;
  };

  TWIN_INLINE static bool is_vowel(uint32_t c) {
    return c == 'A' || c == 'E' || c == 'I' || c == 'O' || c == 'U';
  }

  TWIN_INLINE Verdict operator()(Bytes text, Sink& sink) const {
    Name name(Capitals{capitals, {text}});
    Key key{sink};
    key.push(name[0]);
    for (name.advance(); name.left > 0; name.advance()) {
      const uint32_t c = name[0], next = name[1];
      uint32_t first = 0, sound = c == 'Q' ? 'G' : c == 'Z' ? 'S' : c == 'M' ? 'N' : c;
      if (c == 'E' && next == 'V') {
        first = 'A', sound = 'F', name.advance();
      } else if (is_vowel(c)) {
        sound = 'A';
      } else if (c == 'K') {
        sound = next == 'N' ? 'N' : 'C';
      } else if (c == 'S' && next == 'C' && name[2] == 'H') {
        first = 'S', name.advance(), name.advance();
      } else if (c == 'P' && next == 'H') {
        sound = 'F', name.advance();
      } else if (c == 'H' && !(is_vowel(name.before) && is_vowel(next))) {
        sound = is_vowel(name.before) ? 'A' : name.before;
      } else if (c == 'W' && is_vowel(name.before)) {
        sound = name.before;
      }
      if (sound == key.z) continue;
      if (first) key.push(first);
      key.push(sound);
    }
    key.finish();
    return Verdict::value;
  }

  UnicodeTable capitals;
};

template <class Device>
twin_column soundex(Device& device) {
  return map_strings(device, Soundex{});
}

template <class Device>
twin_column nysiis(Device& device) {
  return map_strings(device, Nysiis{{device, 0}});
}

}  // namespace twin
