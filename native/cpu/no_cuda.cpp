// Stands in for cuda/ in a build without CUDA.
#include "core/call.hpp"
#include "core/devices.hpp"

namespace twin {
namespace {

Error no_cuda() {
  return {TWIN_NO_GPU,
          "this build of twinudf has no CUDA kernels. Install it again on Linux, with "
          "TWINUDF_BUILD=full."};
}

}  // namespace

void check_gpu() { throw no_cuda(); }

twin_column run_on_gpu(const twin_request&) { throw no_cuda(); }

std::unique_ptr<twin_loaded> load_on_gpu(const twin_program&) { throw no_cuda(); }

int cuda_version() { return 0; }

}  // namespace twin
