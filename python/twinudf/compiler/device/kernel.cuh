// A thread for each row. A long row has a warp to itself, so that it waits for no other row's
// branches. native/drivers/programs.hpp launches it.
#pragma once

#include "row.cuh"

namespace twin::compiled {

template <class Udf>
TWIN_FUNCTION void run_row(const Frame& frame, long thread) {
  const long long_rows = frame.long_rows ? *frame.long_rows : 0;
  if (thread < 32 * long_rows && thread % 32) return;
  const long place = thread < 32 * long_rows ? thread / 32 : thread - 31 * long_rows;
  if (place >= frame.rows) return;
  const int row = frame.order ? frame.order[place] : place;
  if (frame.results[row].state != Cell::pending) return;
  const volatile Status& status = *frame.status;
  if (status.is_scratch_full | status.is_staging_full) {
    return add_one(&frame.status->pending);
  }

  alignas(16) Byte stack[Udf::stack_bytes];
  Udf udf{};
  udf.frame = &frame, udf.row = row;
  udf.memory = udf.stack = stack, udf.capacity = Udf::stack_bytes;
  const Cell result = udf.run();
  if (udf.failed()) udf.hand_over(raised);
  frame.results[row] = result;
}

}  // namespace twin::compiled

#ifdef __CUDACC__
#define TWIN_KERNEL(Udf)                                                              \
  extern "C" __global__ void __launch_bounds__(128)                                   \
      twin_rows(const __grid_constant__ twin::compiled::Frame frame) {                \
    twin::compiled::run_row<Udf>(frame, long(blockIdx.x) * blockDim.x + threadIdx.x); \
  }
#else
#define TWIN_KERNEL(Udf)                                                                  \
  extern "C" void twin_rows(const twin::compiled::Frame* frame, long thread) {            \
    if (!setjmp(twin::compiled::row_start)) twin::compiled::run_row<Udf>(*frame, thread); \
  }
#endif
