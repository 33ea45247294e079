// A thread for each row, in strides. native/drivers/programs.hpp launches it.
#pragma once

#include "columns.cuh"

namespace twin::compiled {

/// With the calls' own frames this stays near the kilobyte of stack that CUDA has set aside anyway.
constexpr int stack_bytes = 384;

template <class Udf>
TWIN_FUNCTION void run_rows(const Frame& frame, long thread) {
  using Result = typename Udf::Result;
  alignas(16) Byte stack[stack_bytes];
  Udf udf{};
  udf.constants = frame.constants;
  udf.arena = frame.arenas + thread * frame.arena_size;
  udf.arena_limit = udf.arena + frame.arena_size;
  for (long row = frame.first + thread; row < frame.last; row += frame.threads) {
    if (frame.levels[row] != frame.level) continue;
    udf.error = udf.steps = 0;
    udf.bottom = udf.top = stack;
    udf.limit = stack + stack_bytes;
    const Any value = udf.run(frame.inputs, row);
    if (udf.error == Row::outgrown) {
      frame.levels[row] = Byte(frame.level + 1);
      lower_to(&frame.status->outgrown_row, row);
    } else if (udf.failed()) {
      return lower_to(&frame.status->failed_row, row);
    } else {
      long next[Result::counted + 1];
      long* sizes = frame.sizes + row;
      const long apart = frame.rows + 1;
      for (int i = 0; i < Result::counted; ++i) next[i] = frame.writing ? sizes[i * apart] : 0;
      Result::write({frame.outputs, frame.status->nulls, next, frame.writing}, value, row);
      for (int i = 0; i < Result::counted && !frame.writing; ++i) sizes[i * apart] = next[i];
    }
    const bool was_slow = udf.steps > Row::most_steps >> 10;
    if (was_slow && static_cast<volatile Status*>(frame.status)->failed_row != no_row) return;
  }
}

}  // namespace twin::compiled

#ifdef __CUDACC__
#define TWIN_KERNEL(Udf)                                                      \
  extern "C" __global__ void __launch_bounds__(128)                           \
      twin_rows(const __grid_constant__ twin::compiled::Frame frame) {        \
    const long thread = long(blockIdx.x) * blockDim.x + threadIdx.x;          \
    if (thread < frame.threads) twin::compiled::run_rows<Udf>(frame, thread); \
  }
#else
#define TWIN_KERNEL(Udf)                                               \
  extern "C" void twin_rows(const twin::compiled::Frame* frame) {      \
    for (long thread = 0; thread < frame->threads; ++thread) {         \
      if (frame->status->failed_row != twin::compiled::no_row) return; \
      twin::compiled::run_rows<Udf>(*frame, thread);                   \
    }                                                                  \
  }
#endif
