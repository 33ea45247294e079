// The C ABI: the one place where C++ errors become status codes.
#include <cstdio>
#include <new>

#include "core/call.hpp"
#include "core/devices.hpp"

namespace {

template <class Body>
twin_status guard(twin_error* error, Body body) {
  const auto report = [&](twin_status status, const char* message, int64_t row) {
    error->row = row;
    std::snprintf(error->message, sizeof error->message, "%s", message);
    return status;
  };
  try {
    body();
    return TWIN_OK;
  } catch (const twin::Error& e) {
    return report(e.status, e.what(), e.row);
  } catch (const std::bad_alloc&) {
    return report(TWIN_OUT_OF_MEMORY, "out of host memory", -1);
  } catch (const std::exception& e) {
    return report(TWIN_INTERNAL, e.what(), -1);
  }
}

}  // namespace

twin_status twin_call(const twin_request* request, twin_column* result, twin_error* error) {
  return guard(error, [&] {
    *result = request->on_gpu ? twin::run_on_gpu(*request) : twin::run_on_cpu(*request);
  });
}

twin_status twin_load(const twin_program* program, twin_loaded** loaded, twin_error* error) {
  return guard(error, [&] {
    *loaded = (program->on_gpu ? twin::load_on_gpu : twin::load_on_cpu)(*program).release();
  });
}

void twin_unload(twin_loaded* loaded) { delete loaded; }

twin_status twin_run(const twin_request* request, const twin_loaded* loaded, twin_column* result,
                     const int32_t** causes, twin_error* error) {
  return guard(error, [&] { loaded->run(*request, *result, causes); });
}

twin_status twin_check_gpu(twin_error* error) { return guard(error, twin::check_gpu); }

int32_t twin_cuda_version(void) { return twin::cuda_version(); }
