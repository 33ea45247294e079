// The few things that differ between the GPU and the host, where tests run the same code.
#pragma once

#ifdef __CUDACC__
#define TWIN_FUNCTION __device__
#define TWIN_NOINLINE __device__ __noinline__
#define TWIN_CHECK(condition)
#else
#include <assert.h>
#include <math.h>
#include <setjmp.h>
#include <string.h>
#define TWIN_FUNCTION
#define TWIN_NOINLINE
#define TWIN_CHECK(condition) assert(condition)
#endif

namespace twin::compiled {

using Byte = unsigned char;
using Unsigned = unsigned long;

#ifdef __CUDACC__
/// Adds `size`, and gives the old count. The threads of a warp must not share one atomic by way of
/// __activemask: rows arrive here in several groups at once, and two can then get the same place.
__device__ inline Unsigned reserve(Unsigned* used, Unsigned size) {
  return atomicAdd(reinterpret_cast<unsigned long long*>(used), size);
}
__device__ inline void add_one(unsigned* count) { atomicAdd(count, 1); }
__device__ inline int lowest_bit(Unsigned word) { return __ffsll(word) - 1; }
__device__ inline int count_bits(Unsigned word) { return __popcll(word); }
/// A thread has one row, so ending it needs no test in any caller.
[[noreturn]] __device__ inline void end_row() {
  asm volatile("exit;");
  __builtin_unreachable();
}
#else
inline Unsigned reserve(Unsigned* used, Unsigned size) { return (*used += size) - size; }
inline void add_one(unsigned* count) { ++*count; }
inline int lowest_bit(Unsigned word) { return __builtin_ctzl(word); }
inline int count_bits(Unsigned word) { return __builtin_popcountl(word); }
static thread_local jmp_buf row_start;
[[noreturn]] inline void end_row() { longjmp(row_start, 1); }
#endif

/// The 8 bytes at any address, of which the first `needed` exist and the others may be anything.
/// A GPU loads only aligned words, and one that holds a needed byte is always there to load.
TWIN_FUNCTION inline Unsigned word_at(const Byte* address, int needed) {
#ifdef __CUDACC__
  const int skew = reinterpret_cast<Unsigned>(address) & 7;
  const auto words = reinterpret_cast<const Unsigned*>(address - skew);
  const Unsigned low = words[0] >> 8 * skew;
  return skew && skew + needed > 8 ? low | words[1] << (64 - 8 * skew) : low;
#else
  Unsigned word = ~0UL;
  memcpy(&word, address, needed < 8 ? needed : 8);
  return word;
#endif
}

}  // namespace twin::compiled
