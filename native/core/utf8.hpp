// UTF-8 as Java decodes it, since Spark's string functions go through java.lang.String.
//
// The longest start of a valid sequence becomes one U+FFFD, as Unicode recommends, with one
// exception: an encoded surrogate (ED A0..BF xx) counts as one sequence and gives one U+FFFD.
#pragma once

#include "core/chunk.hpp"
#include "core/columns.hpp"

namespace twin::utf8 {

/// U+FFFD, first byte lowest.
constexpr uint32_t replacement = 0xBDBFEF;

struct Sequence {
  int length;
  bool valid;
};

/// Reads the sequence that starts with byte(0). byte(i) is -1 where the text ends.
template <class Byte>
TWIN_INLINE Sequence read_sequence(Byte byte) {
  const int lead = byte(0);
  if (lead < 0xC2 || lead > 0xF4) return {1, lead < 0x80};
  const int second = byte(1);
  const int lowest = lead == 0xE0 ? 0xA0 : lead == 0xF0 ? 0x90 : 0x80;
  if (second < lowest || second > (lead == 0xF4 ? 0x8F : 0xBF)) return {1, false};
  const int length = lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : 4;
  for (int i = 2; i < length; ++i) {
    if ((byte(i) & 0xC0) != 0x80) return {i, false};
  }
  return {length, lead != 0xED || second < 0xA0};
}

/// Gives a text's code points in turn, with U+FFFD for each invalid sequence.
struct Reader {
  TWIN_INLINE bool more() const { return at < text.size; }

  TWIN_INLINE uint32_t next() {
    uint32_t code = text[at];
    if (code < 0x80) return ++at, code;
    const int64_t first = at;
    const Sequence found =
        read_sequence([&](int i) { return first + i < text.size ? text[first + i] : -1; });
    at += found.length;
    code &= 0x7F >> found.length;
    for (int64_t i = first + 1; i < at; ++i) code = code << 6 | (text[i] & 0x3F);
    return found.valid ? code : 0xFFFD;
  }

  Bytes text;
  int64_t at = 0;
};

template <class Sink>
TWIN_INLINE void write(uint32_t code, Sink& sink) {
  if (code < 0x80) return sink.put(code);
  const int following = code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
  sink.put(0xFF80 >> following | code >> 6 * following);
  for (int i = following - 1; i >= 0; --i) sink.put(0x80 | (code >> 6 * i & 0x3F));
}

/// The first byte of each invalid sequence, and the other bytes of those sequences.
struct InvalidBytes {
  Mask first = 0;
  Mask rest = 0;
};

/// read_sequence for a whole window. The text is the bytes that `units` marks, `Stride` apart;
/// `joined` marks those that may continue the unit before them.
template <int Stride>
TWIN_INLINE InvalidBytes find_damage(const Window& text, Mask units, Mask joined) {
  const Mask high = units & text.bit[7];
  if (!high) return {};
  const auto next = [](Mask mask, int n = 1) { return mask << n * Stride; };
  const auto previous = [](Mask mask, int n = 1) { return mask >> n * Stride; };

  const Mask lead = high & text.within<0xC2, 0xF4>();
  const Mask of_3_or_4 = lead & text.bit[5];
  const Mask of_4 = of_3_or_4 & text.bit[4];
  const Mask tail = high & joined & ~text.bit[6];
  const Mask from_a0 = previous(text.bit[5]);
  const Mask from_90 = previous(text.bit[5] | text.bit[4]);
  const Mask out_of_range =
      (text.is<0xE0>() & ~from_a0) | (text.is<0xF0>() & ~from_90) | (text.is<0xF4>() & from_90);

  // Each of these marks the lead of a sequence that has at least so many bytes.
  const Mask has_2 = lead & previous(tail) & ~out_of_range;
  const Mask has_3 = has_2 & of_3_or_4 & previous(tail, 2);
  const Mask has_4 = has_3 & of_4 & previous(tail, 3);
  const Mask surrogate = text.is<0xED>() & from_a0;
  const Mask valid = (has_2 & ~of_3_or_4) | (has_3 & ~of_4 & ~surrogate) | has_4;

  const Mask followers = next(has_2) | next(has_3, 2) | next(has_4, 3);
  return {high & ~valid & ~followers, next(has_2 & ~valid) | next(has_3 & ~valid, 2)};
}

}  // namespace twin::utf8
