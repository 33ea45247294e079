// A compiled UDF's CUDA source, built for the host: how the GPU's code is tested with no GPU.
#include "drivers/programs.hpp"

#include <cstring>
#include <numeric>

#include "core/devices.hpp"

namespace twin {
namespace {

struct Host : Call {
  using Call::Call;

  void fill(void* target, int byte, int64_t size) const { std::memset(target, byte, size); }

  void upload(uint8_t* target, const void* source, int64_t size) const {
    std::copy_n(static_cast<const uint8_t*>(source), size, target);
  }

  template <class T>
  T read(const T* source) const {
    return *source;
  }

  void exclusive_sum(int64_t* values, int64_t count) const {
    std::exclusive_scan(values, values + count, values, int64_t{0});
  }

  void run(const twin_program& program, const compiled::Frame& frame) const {
    reinterpret_cast<void (*)(const compiled::Frame*)>(const_cast<void*>(program.code))(&frame);
  }
};

}  // namespace

void run_program_on_cpu(const twin_request& request, const twin_program& program) {
  const Host host(request);
  ProgramRun(host, program).run();
}

}  // namespace twin
