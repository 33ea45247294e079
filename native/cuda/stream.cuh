// The basic GPU operations of a call, all on its stream and with its allocator.
#pragma once

#include <cuda_runtime.h>
#include <thrust/execution_policy.h>
#include <thrust/for_each.h>
#include <thrust/iterator/counting_iterator.h>

#include <cub/device/device_scan.cuh>

#include "core/call.hpp"

namespace twin::gpu {

constexpr int block_threads = 256;

inline void check(cudaError_t status) {
  if (status == cudaSuccess) return;
  cudaGetLastError();  // or the next call would fail with it too
  throw Error(status == cudaErrorMemoryAllocation ? TWIN_OUT_OF_MEMORY : TWIN_INTERNAL,
              std::string("CUDA failed: ") + cudaGetErrorString(status));
}

inline int64_t divide_up(int64_t a, int64_t b) { return (a + b - 1) / b; }

struct Stream : Call {
  using Call::Call;

  cudaStream_t handle() const { return static_cast<cudaStream_t>(stream()); }

  template <class... Parameters, class... Arguments>
  void launch(void (*kernel)(Parameters...), int64_t blocks, const Arguments&... arguments) const {
    if (blocks == 0) return;
    kernel<<<static_cast<unsigned>(blocks), block_threads, 0, handle()>>>(arguments...);
    check(cudaGetLastError());
  }

  void fill(void* d_target, int byte, int64_t size) const {
    check(cudaMemsetAsync(d_target, byte, size, handle()));
  }

  void upload(void* d_target, const void* source, int64_t size) const {
    if (size == 0) return;
    check(cudaMemcpyAsync(d_target, source, size, cudaMemcpyHostToDevice, handle()));
  }

  /// Waits for the stream.
  template <class T>
  T read(const T* d_source) const {
    T value;
    check(cudaMemcpyAsync(&value, d_source, sizeof(T), cudaMemcpyDeviceToHost, handle()));
    check(cudaStreamSynchronize(handle()));
    return value;
  }

  template <class Body>
  void for_each(int64_t count, Body body) const {
    thrust::for_each_n(thrust::cuda::par_nosync.on(handle()), thrust::counting_iterator<int64_t>(0),
                       count, body);
  }

  void exclusive_sum(int64_t* d_values, int64_t count) const {
    const int items = static_cast<int>(count);
    size_t size = 0;
    check(cub::DeviceScan::ExclusiveSum(nullptr, size, d_values, items, handle()));
    check(cub::DeviceScan::ExclusiveSum(allocate<uint8_t>(size), size, d_values, items, handle()));
  }
};

}  // namespace twin::gpu
