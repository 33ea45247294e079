// minhash, simhash and lsh_bands, which docs/corpus.md states. Options are the catalogue's.
//
// A group of lanes shares a text. Each lane hashes the shingle that starts at its byte, if one
// does. Then all the lanes see each hash in turn, and each keeps its own part of the signature.
// minhash gives each further piece of a long text to another group, so that it stalls no batch.
#pragma once

#include "core/lanes.hpp"
#include "core/mixing.hpp"
#include "drivers/rows.hpp"

namespace twin {

class Shingles {
 public:
  explicit Shingles(const Call& call)
      : size_(static_cast<int>(call.option_within(0, 1, 64))),
        words_(!call.option_within(1, 0, 1)) {}

  /// Where the first starts, or the text's size.
  TWIN_INLINE int64_t first(Bytes text) const {
    int64_t at = 0;
    while (words_ && at < text.size && text[at] <= ' ') ++at;
    return at;
  }

  /// Calls take(hash, lanes) for each round: a bit of `lanes` for each whose hash is a shingle's.
  /// It has at least the shingles that start in `span` bytes from `from`, and from 0 the first.
  template <class Lanes, class Take>
  TWIN_INLINE void each(Lanes lanes, Bytes text, uint32_t from, uint32_t span, Take take) const {
    const auto size = static_cast<uint32_t>(text.size);
    const uint32_t start = from ? from : static_cast<uint32_t>(first(text));
    const uint32_t end = start + lesser(span, size - start);
    for (uint32_t round = start; round < end; round += Lanes::width) {
      uint32_t at = round + lanes.lane;
      const bool is_first = at == start && !from;
      uint64_t hash = 0xCBF29CE484222325;
      int units = 0;
      if (at < size && (is_first || starts_unit(text[at - 1], text[at]))) {
        const auto add = [&](uint8_t byte) { hash = (hash ^ byte) * 0x100000001B3; };
        for (; units < size_ && at < size; ++units) {
          if (words_ && units) add(' ');
          do add(text[at++]);
          while (at < size && continues(text[at]));
          while (words_ && at < size && text[at] <= ' ') ++at;
        }
      }
      if (const uint32_t found = lanes.which(units == size_ || is_first)) take(mixed(hash), found);
    }
  }

 private:
  TWIN_INLINE bool continues(uint8_t byte) const {
    return words_ ? byte > ' ' : (byte & 0xC0) == 0x80;
  }

  TWIN_INLINE bool starts_unit(uint8_t before, uint8_t byte) const {
    return words_ ? before <= ' ' && byte > ' ' : !continues(byte);
  }

  int size_;
  bool words_;
};

struct Minhash {
  /// The hashes that one pass over the text works out.
  static constexpr int batch = 128;
  /// The bytes that one group takes, which is about a millisecond of a warp's time.
  static constexpr uint32_t piece = 4096;

  /// The piece from 0 writes the signature, and must have finished before others lower it.
  template <class Lanes>
  TWIN_INLINE void operator()(Lanes lanes, Bytes text, uint32_t from, int32_t* signature) const {
    constexpr int held = batch / Lanes::width;
    for (int first = lanes.lane; first - lanes.lane < hashes; first += batch) {
      uint32_t factor[held], addend[held], least[held];
      for (int k = 0; k < held; ++k) {
        const uint64_t key = keys[first + k * Lanes::width];
        factor[k] = key >> 32 | 1, addend[k] = static_cast<uint32_t>(key), least[k] = ~0u;
      }
      const auto lower = [&](uint32_t hash) {
        for (int k = 0; k < held; ++k) least[k] = lesser(least[k], factor[k] * hash + addend[k]);
      };
      shingles.each(lanes, text, from, piece, [&](uint64_t own, uint32_t found) {
        const uint32_t hash = own >> 32;
        if (count_bits(found) > Lanes::width / 2) {
          // A repeat changes no minimum, and costs no branch.
          const uint32_t any = lanes.from(lowest_bit(found), hash);
          const uint32_t offered = found >> lanes.lane & 1 ? hash : any;
          TWIN_UNROLL
          for (int other = 0; other < Lanes::width; ++other) lower(lanes.from(other, offered));
        } else {
          for (; found; found &= found - 1) lower(lanes.from(lowest_bit(found), hash));
        }
      });
      for (int k = 0; k < held; ++k) {
        const int i = first + k * Lanes::width;
        if (i < hashes && from) lower_to(signature + i, least[k] >> 1);
        if (i < hashes && !from) signature[i] = least[k] >> 1;
      }
    }
  }

  Shingles shingles;
  int hashes;
  const uint64_t* keys;
};

template <class Device>
twin_column minhash(Device& device) {
  using Group = typename Device::Group;
  const Strings texts(device.column(0));
  const Shingles shingles(device);
  const auto hashes = static_cast<int>(device.option_within(2, 1, 4096));
  const uint64_t seed = mixed(device.option(3, 0));
  uint64_t* keys = device.template allocate<uint64_t>(hashes + Minhash::batch);
  device.for_each(hashes + Minhash::batch,
                  [=] TWIN_HD(int64_t i) { keys[i] = mixed(seed + (i + 1) * 0x9E3779B97F4A7C15); });
  const auto runs = lay_out<int32_t>(device, RowStatuses(device, texts), [=] TWIN_HD(int64_t row) {
    const bool has_one = shingles.first(texts[row]) < texts[row].size;
    return Outcome<int64_t>{has_one ? Verdict::value : Verdict::null, hashes};
  });
  const Minhash sign{shingles, hashes, keys};
  device.template for_each_group<Group>(device.rows(), [=] TWIN_HD(Group lanes, int64_t row) {
    if (runs.size(row)) sign(lanes, texts[row], 0, runs[row]);
  });

  const int64_t rows = device.rows();
  int64_t* before = device.template allocate<int64_t>(rows + 1);  // further pieces of earlier rows
  device.for_each(rows + 1, [=] TWIN_HD(int64_t row) {
    before[row] = row < rows && runs.size(row) ? (texts[row].size - 1) / Minhash::piece : 0;
  });
  device.exclusive_sum(before, rows + 1);
  const int64_t pieces = device.read(before + rows);
  device.template for_each_group<Group>(pieces, [=] TWIN_HD(Group lanes, int64_t i) {
    int64_t row = 0;
    for (int64_t past = rows; past - row > 1;) {
      const int64_t middle = (row + past) / 2;
      (before[middle] <= i ? row : past) = middle;
    }
    sign(lanes, texts[row], (i - before[row] + 1) * Minhash::piece, runs[row]);
  });
  return runs.as_lists(device);
}

template <class Lanes>
TWIN_INLINE Outcome<int64_t> simhash_of(Lanes lanes, const Shingles& shingles, Bytes text) {
  constexpr int held = 64 / Lanes::width;
  uint32_t ones[held] = {}, count = 0;
  shingles.each(lanes, text, 0, ~0u, [&](uint64_t own, uint32_t found) {
    for (; found; found &= found - 1, ++count) {
      const uint64_t hash = lanes.from(lowest_bit(found), own) >> lanes.lane;
      for (int k = 0; k < held; ++k) ones[k] += hash >> k * Lanes::width & 1;
    }
  });
  uint64_t bits = 0;
  for (int k = 0; k < held; ++k)
    bits |= uint64_t{lanes.which(2 * ones[k] > count)} << k * Lanes::width;
  return {count ? Verdict::value : Verdict::null, static_cast<int64_t>(bits)};
}

template <class Device>
twin_column simhash(Device& device) {
  using Group = typename Device::Group;
  const Strings texts(device.column(0));
  const Shingles shingles(device);
  const RowStatuses verdicts(device, texts);
  int64_t* results = device.template allocate<int64_t>(device.rows());
  device.template for_each_group<Group>(device.rows(), [=] TWIN_HD(Group lanes, int64_t row) {
    const auto outcome = simhash_of(lanes, shingles, texts.valid(row) ? texts[row] : Bytes{});
    if (lanes.lane == 0) results[row] = outcome.value, verdicts.record(row, outcome.verdict);
  });
  return make_column(TWIN_INT64, device.rows(), verdicts.finish(device), results);
}

template <class Device>
twin_column lsh_bands(Device& device) {
  const Lists<int32_t> signatures(device.column(0));
  const int64_t bands = device.option_within(0, 1, 4096);
  const auto runs =
      lay_out<int64_t>(device, RowStatuses(device, signatures), [=] TWIN_HD(int64_t row) {
        const Span<int32_t> signature = signatures[row];
        if (!signature.size || signature.size % bands) return Outcome<int64_t>{Verdict::failure};
        return Outcome<int64_t>{signatures.has_null(signature) ? Verdict::null : Verdict::value,
                                bands};
      });
  device.for_each(device.rows() * bands, [=] TWIN_HD(int64_t i) {
    const int64_t row = i / bands, band = i % bands;
    if (!runs.size(row)) return;
    const Span<int32_t> signature = signatures[row];
    uint64_t key = mixed(band + 1);
    for (int64_t width = signature.size / bands, k = 0; k < width; ++k) {
      key = mixed(key + signature[band * width + k]);
    }
    runs[row][band] = static_cast<int64_t>(key);
  });
  return runs.as_lists(device);
}

}  // namespace twin
