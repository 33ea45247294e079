// The host as a device: what the drivers need, on the calling thread.
#include "core/devices.hpp"
#include "cpu/avx512.hpp"
#include "cpu/ranks.hpp"
#include "cpu/rewriter.hpp"
#include "functions/kernels.hpp"

namespace twin {
namespace cpu {

struct Device : Call {
  using Call::Call;
  using Sorter = cpu::Sorter;
  using Group = Solo;
  static constexpr int64_t threads = 1;

  void fill(void* target, int byte, int64_t size) const { std::memset(target, byte, size); }

  void upload(void* target, const void* source, int64_t size) const {
    if (size) std::memcpy(target, source, size);
  }

  template <class T>
  T read(const T* source) const {
    return *source;
  }

  template <class Body>
  void for_each(int64_t count, Body body) const {
    with_best_instructions([=](auto) {
      for (int64_t i = 0; i < count; ++i) body(i);
    });
  }

  template <class Lanes, class Body>
  void for_each_group(int64_t count, Body body) const {
    for_each(count, [=](int64_t i) { body(Lanes{}, i); });
  }

  void exclusive_sum(int64_t* values, int64_t count) const { Sorter::exclusive_sum(values, count); }

  template <class Codec>
  Rewriter<Codec> rewriter(const Codec& codec, const Strings& input) const {
    return {*this, codec, input};
  }

  template <class Marks>
  void count_runs(Marks marks, const Strings& input, int32_t* counts) const {
    const int64_t first = input.offsets[0], last = input.offsets[rows()];
    for_each(rows(), [=](int64_t row) {
      const int64_t end = input.offsets[row + 1];
      int32_t count = 0;
      uint32_t carry = 0;
      for (int64_t at = input.offsets[row]; at < end; at += chunk_size) {
        const uint32_t marked = marks(load_chunk(input.bytes, at, first, last));
        count += count_bits(marked & ~(marked << 1 | carry) & bits_below(end - at));
        carry = marked >> 31;
      }
      counts[row] = count;
    });
  }

  template <class Work>
  void for_each_team(const Work& work) const {
    for_each(rows(), [work](int64_t row) { work.run(Team{}, row); });
  }

  template <class Pairs>
  void sum_pairs(const Pairs& pairs, int64_t) const {
    with_widest_vectors([pairs, count = rows()](auto set) {
      for (int64_t row = 0; row < count; ++row) {
        const auto pair = pairs[row];
        pairs.store(row, pair, sum_pair<Pairs>(set, pair.a, pair.b, pair.common_size()));
      }
    });
  }
};

}  // namespace cpu

twin_column run_on_cpu(const twin_request& request) { return run_kernel<cpu::Device>(request); }

}  // namespace twin
