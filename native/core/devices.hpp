// The entry to each device's build of the kernels.
#pragma once

#include <memory>

#include "twinudf.h"

struct twin_loaded {
  virtual ~twin_loaded() = default;
  virtual void run(const twin_request& request, twin_column& result,
                   const int32_t** causes) const = 0;
};

namespace twin {

twin_column run_on_cpu(const twin_request& request);
twin_column run_on_gpu(const twin_request& request);
std::unique_ptr<twin_loaded> load_on_cpu(const twin_program& program);
std::unique_ptr<twin_loaded> load_on_gpu(const twin_program& program);

/// Throws TWIN_NO_GPU, with the cause and the fix, unless kernels can run here.
void check_gpu();

int cuda_version();

}  // namespace twin
