// Runs drivers/vectors.hpp on the GPU with a group of neighbouring lanes for each row.
//
// A lane holds 8 / Lanes of the partial sums, so the width of the group changes only the speed.
// Wide groups read long rows in whole sectors; narrow ones spend less on folding short rows.
#pragma once

#include <cub/util_ptx.cuh>

#include "cuda/stream.cuh"
#include "drivers/vectors.hpp"

namespace twin::gpu {

/// A long vector. Its group reads 32 bytes at a time, which DRAM serves slowly, so each load asks
/// L2 to fetch the 256 bytes around it.
template <class T>
struct Prefetched {
  TWIN_INLINE T operator[](int64_t i) const {
#if __CUDA_ARCH__ >= 800
    T value;
    if constexpr (std::is_same_v<T, float>) {
      asm("ld.global.nc.L2::256B.f32 %0, [%1];" : "=f"(value) : "l"(data + i));
    } else {
      asm("ld.global.nc.L2::256B.f64 %0, [%1];" : "=d"(value) : "l"(data + i));
    }
    return value;
#else
    return data[i];
#endif
  }

  const T* data;
};

/// How a row is shared: among `Lanes` lanes that each load `Batch` elements at a time. `Blocks`
/// must fit on a multiprocessor, so that the rare paths cannot take the common one's registers.
template <int Lanes, int Batch, int Blocks>
struct Group {
  static constexpr int lanes = Lanes;
#if __CUDA_ARCH__ >= 800
  static constexpr int blocks = Blocks;
#else
  static constexpr int blocks = std::min(Blocks, 4);  // all that Turing holds
#endif

  template <class Sums, class T>
  __device__ static Sums share(Span<T> a, Span<T> b, int64_t size, int lane) {
    if constexpr (Lanes == 1) {
      return short_sums<Sums>(a, b, size);
    } else if constexpr (Lanes == partial_sums) {
      return lane_sums<Lanes, Sums, Batch>(Prefetched<T>{a.data}, Prefetched<T>{b.data}, size,
                                           lane);
    } else {
      return lane_sums<Lanes, Sums, Batch>(a, b, size, lane);
    }
  }
};

template <class Group, class Pairs>
__global__ void __launch_bounds__(block_threads, Group::blocks)
    sum_pairs_kernel(const __grid_constant__ Pairs pairs, int64_t rows) {
  const int64_t row = (int64_t{blockIdx.x} * block_threads + threadIdx.x) / Group::lanes;
  const int lane = threadIdx.x % Group::lanes;
  const auto pair = row < rows ? pairs[row] : typename Pairs::Pair{};
  auto sums = Group::template share<typename Pairs::Sums>(pair.a, pair.b, pair.common_size(), lane);
#pragma unroll
  for (int half = Group::lanes / 2; half > 0; half /= 2) {
    sums += cub::ShuffleDown<32>(sums, half, 31, ~0u);
  }
  if (lane == 0 && row < rows) pairs.store(row, pair, sums);
}

template <int Lanes, int Batch, int Blocks, class Pairs>
void sum_pairs_with(const Stream& stream, const Pairs& pairs) {
  constexpr bool doubles =
      sizeof(typename Pairs::Element) == sizeof(double);  // twice the registers
  stream.launch(sum_pairs_kernel<Group<Lanes, Batch, doubles ? 2 : Blocks>, Pairs>,
                divide_up(stream.rows() * Lanes, block_threads), pairs, stream.rows());
}

/// Larger batches pay from this size on, measured on an H100.
constexpr int long_vector = 512;

/// A group is as narrow as still lets each lane load its share of a row in one batch.
template <class Pairs>
void sum_pairs(const Stream& stream, const Pairs& pairs, int64_t typical_size) {
  if (typical_size <= 8) return sum_pairs_with<1, 8, 4>(stream, pairs);
  if (typical_size <= 16) return sum_pairs_with<2, 8, 4>(stream, pairs);
  if (typical_size <= 32) return sum_pairs_with<4, 8, 5>(stream, pairs);
  if (typical_size < long_vector) return sum_pairs_with<8, 8, 5>(stream, pairs);
  sum_pairs_with<8, 16, 3>(stream, pairs);
}

}  // namespace twin::gpu
