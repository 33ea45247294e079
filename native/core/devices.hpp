// The entry to each device's build of the kernels.
#pragma once

#include "twinudf.h"

namespace twin {

twin_column run_on_cpu(const twin_request& request);
twin_column run_on_gpu(const twin_request& request);
void run_program_on_cpu(const twin_request& request, const twin_program& program);
void run_program_on_gpu(const twin_request& request, const twin_program& program);

/// Throws TWIN_NO_GPU, with the cause and the fix, unless kernels can run here.
void check_gpu();

int cuda_version();

}  // namespace twin
