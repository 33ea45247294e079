// gopher_quality, which docs/corpus.md states. Its options are a table of classes.
#pragma once

#include "core/unicode.hpp"
#include "core/utf8.hpp"
#include "drivers/rows.hpp"

namespace twin {

/// Counts what the signals need, one character at a time.
struct QualityCounts {
  TWIN_INLINE void add(uint32_t code, const UnicodeTable& classes) {
    if (code <= ' ') {
      if (spelling) end_word();
      if (code == '\n') trailing_lines += trailing, in_line = trailing = false;
      return;
    }
    if (!in_line) {
      ++lines, in_line = true;
      bullets += code == '-' || code == '*' || code == U'•' || code == U'‣' || code == U'⁃' ||
                 code == U'◦';
    }
    const uint32_t kind = alphabetic ? other : classes.class_of(code);
    alphabetic |= kind != other && kind < digit;
    dots = code == '.' ? dots + 1 : 0;
    ++characters, hashes += code == '#', ellipses += code == U'…' || (dots && dots % 3 == 0);
    trailing = code == U'…' || dots >= 3;
    if (spelling >> 32 == 0) spelling = spelling << 8 | lesser(code | 0x20, 0xFFu);
  }

  TWIN_INLINE void end_word() {
    const auto spelt = [](const char* word) {
      uint64_t packed = 0;
      while (*word) packed = packed << 8 | *word++;
      return packed;
    };
    const uint64_t stop_words[] = {spelt("the"), spelt("be"),   spelt("to"),   spelt("of"),
                                   spelt("and"), spelt("that"), spelt("have"), spelt("with")};
    for (int i = 0; i < 8; ++i) stops |= uint32_t{spelling == stop_words[i]} << i;
    ++words, alphabetic_words += alphabetic;
    spelling = dots = alphabetic = false;
  }

  int32_t words = 0, characters = 0, hashes = 0, ellipses = 0, alphabetic_words = 0;
  int32_t lines = 0, bullets = 0, trailing_lines = 0;
  uint32_t stops = 0;     // a bit for each stop word that was seen
  uint64_t spelling = 0;  // the word's first five characters, with letters in lower case
  int32_t dots = 0;
  bool in_line = false, trailing = false, alphabetic = false;
};

/// The fields of the result, in their order.
struct QualityColumns {
  static constexpr int ratio_count = 6;

  TWIN_INLINE void store(int64_t row, const QualityCounts& n) const {
    const double per_word = greater(n.words, 1), per_line = greater(n.lines, 1);
    const double r[ratio_count] = {n.characters / per_word,     n.hashes / per_word,
                                   n.ellipses / per_word,       n.bullets / per_line,
                                   n.trailing_lines / per_line, n.alphabetic_words / per_word};
    for (int i = 0; i < ratio_count; ++i) ratios[i][row] = r[i];
    words[row] = n.words, stop_words[row] = count_bits(n.stops);
    passes[row] = n.words >= 50 && n.words <= 100'000 && r[0] >= 3 && r[0] <= 10 && r[1] <= 0.1 &&
                  r[2] <= 0.1 && r[3] <= 0.9 && r[4] <= 0.3 && r[5] >= 0.8 && stop_words[row] >= 2;
  }

  int32_t* words;
  double* ratios[ratio_count];
  int32_t* stop_words;
  bool* passes;
};

template <class Device>
twin_column gopher_quality(Device& device) {
  const Strings texts(device.column(0));
  const UnicodeTable classes(device, 0);
  twin_column result =
      make_column(TWIN_STRUCT, device.rows(), inherit_validity(device, texts), nullptr);
  result.child = device.children();
  const auto add_field = [&](auto*& values) {
    using T = std::remove_reference_t<decltype(*values)>;
    values = device.template allocate<T>(device.rows());
    device.children()[result.width++] =
        make_column(type_of<T>(), device.rows(), result.validity, values);
  };
  QualityColumns fields{};
  add_field(fields.words);
  for (double*& ratio : fields.ratios) add_field(ratio);
  add_field(fields.stop_words), add_field(fields.passes);
  device.for_each(device.rows(), [=] TWIN_HD(int64_t row) {
    QualityCounts counts;
    for (utf8::Reader reader{texts.valid(row) ? texts[row] : Bytes{}}; reader.more();) {
      counts.add(reader.next(), classes);
    }
    counts.add('\n', classes);
    fields.store(row, counts);
  });
  return result;
}

}  // namespace twin
