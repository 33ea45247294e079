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

  template <class Body>
  void for_each(int64_t count, Body body) const {
    for (int64_t i = 0; i < count; ++i) body(i);
  }

  template <class T>
  T read(const T* source) const {
    return *source;
  }

  void exclusive_sum(int64_t* values, int64_t count) const {
    std::exclusive_scan(values, values + count, values, int64_t{0});
  }

  const int32_t* sorted_places(const uint8_t* keys, int64_t count) const {
    int32_t* places = allocate<int32_t>(count);
    std::iota(places, places + count, 0);
    std::stable_sort(places, places + count,
                     [=](int32_t a, int32_t b) { return keys[a] < keys[b]; });
    return places;
  }
};

struct OnHost : twin_loaded {
  explicit OnHost(const twin_program& program) : program(program) {}

  void run(const twin_request& request, twin_column& result,
           const int32_t** causes) const override {
    const auto kernel =
        reinterpret_cast<void (*)(const compiled::Frame*, long)>(const_cast<void*>(program.code));
    const auto constants = static_cast<uint8_t*>(const_cast<void*>(program.constants));
    run_program(Host(request), request, result, causes, constants,
                [=](const compiled::Frame& frame, int64_t threads) {
                  for (int64_t thread = 0; thread < threads; ++thread) kernel(&frame, thread);
                });
  }

  twin_program program;
};

}  // namespace

std::unique_ptr<twin_loaded> load_on_cpu(const twin_program& program) {
  return std::make_unique<OnHost>(program);
}

}  // namespace twin
