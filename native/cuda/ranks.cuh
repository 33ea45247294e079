// The GPU's part of drivers/ranks.hpp: a warp for each short list, and CUB for a long one.
//
// A warp reads its list many times, from L1. Its lanes share each count, so they never diverge.
#pragma once

#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_reduce.cuh>

#include "core/lanes.hpp"
#include "cuda/stream.cuh"
#include "drivers/ranks.hpp"

namespace twin::gpu {

struct Team : Warp {
  static constexpr int longest = 8192;  // past this, counting takes longer than a sort's launches

  template <class Test>
  __device__ int32_t count(int32_t size, Test test) const {
    int32_t count = 0;
#pragma unroll 1
    for (int i = lane; i < size; i += width) count += test(i);
    return sum(count);
  }

  /// `body` may narrow the test, so it is asked again after each item.
  template <class Test, class Body>
  __device__ void each(int32_t size, Test test, Body body) const {
    for (int first = 0; first < size; first += width) {
      const int mine = first + lane;
      for (int next = first;;) {
        const uint32_t chosen = __ballot_sync(~0u, mine >= next && mine < size && test(mine));
        if (!chosen) break;
        next = first + lowest_bit(chosen);
        body(next++);
      }
    }
  }
};

template <class Work>
__global__ void __launch_bounds__(block_threads, 4)
    team_kernel(const __grid_constant__ Work work, int64_t rows) {
  const int64_t row = (int64_t{blockIdx.x} * block_threads + threadIdx.x) / Team::width;
  if (row < rows) work.run(Team{{static_cast<int>(threadIdx.x % Team::width)}}, row);
}

/// Holds CUB's scratch memory too, since a call frees nothing until it ends.
class Sorter {
 public:
  Sorter(const Stream& stream, int64_t size)
      : stream_(stream.handle()),
        keys_(stream.allocate<uint64_t>(size), stream.allocate<uint64_t>(size)),
        values_(stream.allocate<double>(size), stream.allocate<double>(size)) {
    // With no scratch memory, each of these only says how much it needs.
    sort(static_cast<int32_t>(size), 0);
    exclusive_sum(nullptr, size + 1);
    sum(nullptr, static_cast<int32_t>(size), nullptr);
    d_scratch_ = stream.allocate<uint8_t>(scratch_size_);
  }

  SortColumns unsorted() { return {keys_.Current(), values_.Current()}; }

  SortColumns sort(int32_t size, int unused_bits) {
    run([&](size_t& bytes) {
      return cub::DeviceRadixSort::SortPairs(d_scratch_, bytes, keys_, values_, size, unused_bits,
                                             64, stream_);
    });
    return unsorted();
  }

  void exclusive_sum(double* d_values, int64_t count) {
    run([&](size_t& bytes) {
      const int items = static_cast<int>(count);
      return cub::DeviceScan::ExclusiveSum(d_scratch_, bytes, d_values, items, stream_);
    });
  }

  void sum(const double* d_values, int32_t count, double* d_result) {
    run([&](size_t& bytes) {
      return cub::DeviceReduce::Sum(d_scratch_, bytes, d_values, d_result, count, stream_);
    });
  }

 private:
  template <class Algorithm>
  void run(Algorithm algorithm) {
    size_t bytes = scratch_size_;
    check(algorithm(bytes));
    scratch_size_ = std::max(scratch_size_, bytes);
  }

  cudaStream_t stream_;
  cub::DoubleBuffer<uint64_t> keys_;
  cub::DoubleBuffer<double> values_;
  uint8_t* d_scratch_ = nullptr;
  size_t scratch_size_ = 0;
};

}  // namespace twin::gpu
