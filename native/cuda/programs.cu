// Loads a compiled UDF's kernel and its constants, and launches it.
#include <cuda.h>
#include <dlfcn.h>
#include <thrust/sequence.h>

#include <cub/device/device_radix_sort.cuh>

#include "core/devices.hpp"
#include "cuda/stream.cuh"
#include "drivers/programs.hpp"

namespace twin {
namespace {

constexpr unsigned program_threads = 128;  // as the kernel's launch bounds

/// The driver is not linked, so that the library loads on a machine that has none. Take only
/// functions that driver 525 has, and whose names cuda.h does not map to a later version's.
template <class Function>
Function* in_driver(const char* name) {
  static void* const driver = dlopen("libcuda.so.1", RTLD_NOW);
  void* const found = driver ? dlsym(driver, name) : nullptr;
  if (!found) throw Error(TWIN_NO_GPU, std::string("the NVIDIA driver has no ") + name);
  return reinterpret_cast<Function*>(found);
}

#define TWIN_DRIVER(name) in_driver<decltype(name)>(#name)

void check_driver(CUresult status) {
  if (status == CUDA_SUCCESS) return;
  const char* text = "unknown";
  TWIN_DRIVER(cuGetErrorString)(status, &text);
  std::string message = std::string("CUDA failed: ") + text;
  if (status == CUDA_ERROR_UNSUPPORTED_PTX_VERSION) {
    message += ". Install twinudf's `nvrtc` extra on the Spark driver, for an NVRTC of CUDA 12";
  } else if (status == CUDA_ERROR_OUT_OF_MEMORY) {  // outside the pool, so spilling cannot help
    message += ". Raise spark.rapids.memory.gpu.reserve";
  }
  throw Error(TWIN_INTERNAL, message);
}

struct Gpu : gpu::Stream {
  using Stream::Stream;

  const int32_t* sorted_places(const uint8_t* d_keys, int64_t count) const {
    auto *d_places = allocate<int32_t>(count), *d_sorted = allocate<int32_t>(count);
    auto* d_sorted_keys = allocate<uint8_t>(count);
    thrust::sequence(thrust::cuda::par_nosync.on(handle()), d_places, d_places + count);
    size_t size = 0;
    const auto sort = [&](void* d_scratch) {
      gpu::check(cub::DeviceRadixSort::SortPairs(d_scratch, size, d_keys, d_sorted_keys, d_places,
                                                 d_sorted, static_cast<int>(count), 0, 8,
                                                 handle()));
    };
    sort(nullptr);
    sort(allocate<uint8_t>(size));
    return d_sorted;
  }
};

class OnGpu : public twin_loaded {
 public:
  explicit OnGpu(const twin_program& program) : program_(program) {
    gpu::check(cudaGetDevice(&device_));
    gpu::check(cudaSetDevice(device_));  // which makes its context current, for the driver
    if (!program.cubin || TWIN_DRIVER(cuModuleLoadData)(&module_, program.cubin) != CUDA_SUCCESS) {
      check_driver(TWIN_DRIVER(cuModuleLoadData)(&module_, program.code));
    }
    try {
      check_driver(TWIN_DRIVER(cuModuleGetFunction)(&kernel_, module_, "twin_rows"));
      keep_constants();
    } catch (...) {
      unload();
      throw;
    }
  }

  ~OnGpu() override { unload(); }

  void run(const twin_request& request, twin_column& result,
           const int32_t** causes) const override {
    static const auto launch = TWIN_DRIVER(cuLaunchKernel);
    const Gpu gpu(request);
    uint8_t* d_constants = d_constants_;
    if (!d_constants) {
      d_constants = gpu.allocate<uint8_t>(program_.constant_bytes);
      gpu.upload(d_constants, program_.constants, program_.constant_bytes);
    }
    run_program(
        gpu, request, result, causes, d_constants, [&](compiled::Frame frame, int64_t threads) {
          void* arguments[] = {&frame};
          const auto blocks = static_cast<unsigned>(gpu::divide_up(threads, program_threads));
          check_driver(launch(kernel_, blocks, 1, 1, program_threads, 1, 1, 0, gpu.handle(),
                              arguments, nullptr));
        });
  }

 private:
  /// Any thread may do this, and at the process's end the GPU may be gone, so errors are ignored.
  void unload() {
    if (cudaSetDevice(device_) == cudaSuccess) {
      cudaFree(d_constants_);
      TWIN_DRIVER(cuModuleUnload)(module_);
    }
    cudaGetLastError();
  }

  /// They lie outside the caller's pool, in the little that the plugin leaves, and cannot be
  /// spilled. So large ones, and any that would crowd that, go to the pool for each batch instead.
  void keep_constants() {
    constexpr int64_t largest_kept = 64 << 20, left_free = 256 << 20;
    const int64_t size = program_.constant_bytes;
    size_t free = 0, total = 0;
    if (size > largest_kept || cudaMemGetInfo(&free, &total) != cudaSuccess ||
        static_cast<int64_t>(free) < size + left_free ||
        cudaMalloc(&d_constants_, size + 8) != cudaSuccess) {
      d_constants_ = nullptr;
      cudaGetLastError();
      return;
    }
    gpu::check(cudaMemcpyAsync(d_constants_, program_.constants, size, cudaMemcpyHostToDevice,
                               cudaStreamPerThread));
    gpu::check(cudaStreamSynchronize(cudaStreamPerThread));
  }

  twin_program program_;
  int device_ = 0;
  CUmodule module_ = nullptr;
  CUfunction kernel_ = nullptr;
  uint8_t* d_constants_ = nullptr;
};

}  // namespace

std::unique_ptr<twin_loaded> load_on_gpu(const twin_program& program) {
  return std::make_unique<OnGpu>(program);
}

}  // namespace twin
