// What differs between host and device code, so that everything else is written once.
#pragma once

#include <cstdint>

#ifdef __CUDACC__
#define TWIN_HD __host__ __device__
#define TWIN_INLINE __host__ __device__ __forceinline__
#define TWIN_COLD __host__ __device__ __noinline__ inline
#else
#define TWIN_HD
#define TWIN_INLINE inline  // cpu/avx2.hpp flattens the loops that matter
#define TWIN_COLD __attribute__((noinline)) inline
#endif

#ifdef __CUDA_ARCH__
#define TWIN_UNROLL _Pragma("unroll")
#elif defined(__CUDACC__)
#define TWIN_UNROLL
#else
#define TWIN_UNROLL _Pragma("GCC unroll 32")
#endif

namespace twin {

using std::int32_t;
using std::int64_t;
using std::uint32_t;
using std::uint64_t;
using std::uint8_t;

TWIN_INLINE int count_bits(uint32_t bits) {
#ifdef __CUDA_ARCH__
  return __popc(bits);
#else
  return __builtin_popcount(bits);
#endif
}

TWIN_INLINE int count_bits(uint64_t bits) {
#ifdef __CUDA_ARCH__
  return __popcll(bits);
#else
  return __builtin_popcountll(bits);
#endif
}

template <class T>
TWIN_INLINE T lesser(T a, T b) {
  return b < a ? b : a;
}

template <class T>
TWIN_INLINE T greater(T a, T b) {
  return a < b ? b : a;
}

/// The index of the lowest set bit; `bits` is not 0.
TWIN_INLINE int lowest_bit(uint32_t bits) {
#ifdef __CUDA_ARCH__
  return __ffs(bits) - 1;
#else
  return __builtin_ctz(bits);
#endif
}

TWIN_INLINE int lowest_bit(uint64_t bits) {
#ifdef __CUDA_ARCH__
  return __ffsll(bits) - 1;
#else
  return __builtin_ctzll(bits);
#endif
}

/// Bits 0 to n - 1, with n clamped to 0..32.
TWIN_INLINE uint32_t bits_below(int n) { return n <= 0 ? 0 : n >= 32 ? ~0u : (1u << n) - 1; }

TWIN_INLINE bool test_bit(const uint8_t* bitmap, int64_t i) {
  return bitmap[i >> 3] >> (i & 7) & 1;
}

// A call runs on one host thread, so only the device needs these to be atomic.

TWIN_INLINE void clear_bit(uint32_t* bitmap, int64_t i) {
#ifdef __CUDA_ARCH__
  atomicAnd(&bitmap[i >> 5], ~(1u << (i & 31)));
#else
  bitmap[i >> 5] &= ~(1u << (i & 31));
#endif
}

TWIN_INLINE void add_to(uint32_t* counter, uint32_t count) {
#ifdef __CUDA_ARCH__
  atomicAdd(counter, count);
#else
  *counter += count;
#endif
}

/// Adds 1 to a counter, and returns what it was.
TWIN_INLINE uint32_t take_next(uint32_t* counter) {
#ifdef __CUDA_ARCH__
  return atomicAdd(counter, 1);
#else
  return (*counter)++;
#endif
}

/// Stores `value` in a slot that holds 0, and returns what the slot held.
TWIN_INLINE uint32_t claim(uint32_t* slot, uint32_t value) {
#ifdef __CUDA_ARCH__
  return atomicCAS(slot, 0, value);
#else
  return *slot ? *slot : (*slot = value, 0);
#endif
}

TWIN_INLINE void raise_to(uint32_t* target, uint32_t value) {
  if (*target >= value) return;
#ifdef __CUDA_ARCH__
  atomicMax(target, value);
#else
  *target = value;
#endif
}

TWIN_INLINE void lower_to(int32_t* target, int32_t value) {
  if (*target <= value) return;
#ifdef __CUDA_ARCH__
  atomicMin(target, value);
#else
  *target = value;
#endif
}

}  // namespace twin
