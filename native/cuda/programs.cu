// Loads a compiled UDF's PTX, once for each device, and launches it.
#include <cuda.h>
#include <dlfcn.h>

#include <map>
#include <mutex>

#include "core/devices.hpp"
#include "cuda/stream.cuh"
#include "drivers/programs.hpp"

namespace twin {
namespace {

constexpr unsigned program_threads = 128;  // as the kernel's launch bounds

/// The driver is not linked, so that the library loads on a machine that has none.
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
    message += ". Give the Spark driver an NVRTC that is no newer than this CUDA driver";
  } else if (status == CUDA_ERROR_OUT_OF_MEMORY) {  // outside the pool, so spilling cannot help
    message += ". Raise spark.rapids.memory.gpu.reserve";
  }
  throw Error(TWIN_INTERNAL, message);
}

CUfunction kernel_of(const twin_program& program) {
  struct Loaded {
    std::mutex loading;
    CUfunction kernel = nullptr;
  };
  static std::mutex looking;
  static std::map<std::pair<int, int64_t>, Loaded> all;
  int device = 0;
  gpu::check(cudaGetDevice(&device));
  std::unique_lock<std::mutex> look(looking);
  Loaded& loaded = all[{device, program.id}];
  look.unlock();  // loading takes long, and need not hold up other programs
  const std::lock_guard<std::mutex> load(loaded.loading);
  if (!loaded.kernel) {
    CUmodule module;
    check_driver(TWIN_DRIVER(cuModuleLoadData)(&module, program.code));
    check_driver(TWIN_DRIVER(cuModuleGetFunction)(&loaded.kernel, module, "twin_rows"));
  }
  return loaded.kernel;
}

struct Gpu : gpu::Stream {
  using Stream::Stream;

  /// The calls before it have made the device's context current.
  void run(const twin_program& program, compiled::Frame frame) const {
    void* arguments[] = {&frame};
    const auto blocks = static_cast<unsigned>(gpu::divide_up(frame.threads, program_threads));
    check_driver(TWIN_DRIVER(cuLaunchKernel)(kernel_of(program), blocks, 1, 1, program_threads, 1,
                                             1, 0, handle(), arguments, nullptr));
  }
};

}  // namespace

void run_program_on_gpu(const twin_request& request, const twin_program& program) {
  const Gpu gpu(request);
  ProgramRun<Gpu>(gpu, program).run();
}

}  // namespace twin
