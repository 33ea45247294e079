// The passes of drivers/rewrite.hpp on the GPU: a block for each tile, a thread for each chunk.
//
// Measuring keeps one size for each tile, and whether its UTF-8 is damaged, so that writing can
// skip validation where it is not. Writing gathers a tile's output in shared memory, since a
// thread's bytes land at no particular alignment, and stores it 16 bytes at a time.
#pragma once

#include <cub/block/block_reduce.cuh>
#include <cub/block/block_scan.cuh>

#include "cuda/tiles.cuh"
#include "drivers/rewrite.hpp"

namespace twin::gpu {

/// What a block's threads tell each other to build their windows.
struct Neighbours {
  uint4 planes[2][block_threads];
  uint32_t row_start[block_threads];
  uint32_t skipped[block_threads];
  uint32_t verbatim[block_threads];

  __device__ Planes planes_of(int thread) const {
    const uint4 low = planes[0][thread], high = planes[1][thread];
    return {{low.x, low.y, low.z, low.w, high.x, high.y, high.z, high.w}};
  }
};

struct Loaded {
  Chunk chunk;
  Context context;
  uint32_t live;
};

__device__ __forceinline__ Loaded load(const Tile& tile, const RowModes& modes,
                                       Neighbours& shared) {
  const int me = threadIdx.x;
  const Chunk chunk = tile.load_text();
  shared.row_start[me] = shared.skipped[me] = shared.verbatim[me] = 0;
  __syncthreads();
  tile.for_each_row([&](const Tile::Row& row) {
    const auto mark_start = [&](unsigned place) {
      if (place < tile_span) atomicOr(&shared.row_start[place / 32], 1u << place % 32);
    };
    mark_start(row.begin);
    if (row.shared) mark_start(row.end);
    if (row.begin == row.end) return;
    const RowModes::Mode mode = modes[row.index];
    if (mode == RowModes::normal) return;
    uint32_t* bitmap = mode == RowModes::skipped ? shared.skipped : shared.verbatim;
    for_each_word(row.begin, row.end,
                  [&](int word, uint32_t mask) { atomicOr(&bitmap[word], mask); });
  });
  const Planes planes = to_planes(chunk);
  shared.planes[0][me] = {planes.bit[0], planes.bit[1], planes.bit[2], planes.bit[3]};
  shared.planes[1][me] = {planes.bit[4], planes.bit[5], planes.bit[6], planes.bit[7]};
  __syncthreads();

  const int before = max(me - 1, 0), after = min(me + 1, block_threads - 1);
  const auto around = [&](const uint32_t* bits) {
    return widen(bits[before], bits[me], bits[after]);
  };
  return {chunk,
          {Window::of(shared.planes_of(before), planes, shared.planes_of(after)),
           around(shared.row_start), around(shared.verbatim)},
          tile.own_bytes() & ~shared.skipped[me]};
}

template <class Codec>
__global__ void __launch_bounds__(block_threads)
    measure_kernel(Codec codec, const __grid_constant__ Tiles tiles, RowModes modes,
                   RowStatuses verdicts, Verdict mark, int64_t* d_sizes, bool* d_damaged) {
  using Reduce = cub::BlockReduce<int, block_threads>;
  __shared__ typename Reduce::TempStorage reduce;
  __shared__ Neighbours neighbours;
  __shared__ uint32_t faults[block_threads];

  const Tile tile(tiles);
  const Loaded loaded = load(tile, modes, neighbours);
  const Plan plan = codec.template plan<true>(loaded.context).only(loaded.live);
  faults[threadIdx.x] = plan.faults;
  if (plan.unusual) raise_to(&verdicts.report->unusual, 1);
  if (plan.damaged) {
    d_damaged[blockIdx.x] = true;
    raise_to(&verdicts.report->damaged, 1);
  }
  const int size = Reduce(reduce).Sum(plan.widths.size());
  if (threadIdx.x == 0) d_sizes[blockIdx.x] = size;

  if (!__syncthreads_or(plan.faults != 0)) return;
  tile.for_each_row([&](const Tile::Row& row) {
    uint32_t found = 0;
    for_each_word(row.begin, row.end,
                  [&](int word, uint32_t mask) { found |= faults[word] & mask; });
    if (found) verdicts.record(row.index, mark);
  });
}

/// Copies `size` bytes between places that are equally far from a 16-byte boundary.
__device__ __forceinline__ void copy_out(const uint8_t* source, uint8_t* d_target, int size) {
  const int head = min(size, static_cast<int>(-reinterpret_cast<uintptr_t>(d_target) % 16));
  const int tail = head + (size - head) / 16 * 16;
  const int me = threadIdx.x;
  for (int at = head + me * 16; at < tail; at += block_threads * 16) {
    *reinterpret_cast<uint4*>(d_target + at) = *reinterpret_cast<const uint4*>(source + at);
  }
  if (me < head) d_target[me] = source[me];
  if (tail + me < size) d_target[tail + me] = source[tail + me];
}

/// Writes the tiles that are damaged, or those that are not.
template <class Codec, bool Damaged>
__global__ void __launch_bounds__(block_threads)
    write_kernel(Codec codec, const __grid_constant__ Tiles tiles, RowModes modes,
                 const int64_t* d_starts, const bool* d_damaged, int32_t* d_offsets,
                 uint8_t* d_bytes) {
  constexpr int capacity = tile_span * (Damaged ? 3 : Codec::growth);
  using Scan = cub::BlockScan<int, block_threads, cub::BLOCK_SCAN_WARP_SCANS>;
  __shared__ typename Scan::TempStorage scan;
  __shared__ uint4 layout[block_threads];  // each chunk's widths, and where its output starts
  __shared__ union {
    Neighbours neighbours;
    alignas(16) uint8_t staged[capacity + 16];
  } shared;

  const bool mine = d_damaged[blockIdx.x] == Damaged;
  const int32_t start = static_cast<int32_t>(d_starts[blockIdx.x]);
  const Tile tile(tiles);
  if (!mine) return;
  const Loaded loaded = load(tile, modes, shared.neighbours);
  const Plan plan = codec.template plan<Damaged>(loaded.context).only(loaded.live);
  int before, size;
  Scan(scan).ExclusiveSum(plan.widths.size(), before, size);  // its barrier frees `neighbours`
  layout[threadIdx.x] = {plan.widths.one, plan.widths.three, plan.widths.nine,
                         static_cast<uint32_t>(before)};

  uint8_t* d_out = d_bytes + start;
  uint8_t* staged = shared.staged + reinterpret_cast<uintptr_t>(d_out) % 16;
  const bool fits = !Damaged || size <= capacity;
  write_chunk<Codec, Damaged>(codec.spell(loaded.context, loaded.chunk), plan,
                              (fits ? staged : d_out) + before);
  __syncthreads();
  if (fits) copy_out(staged, d_out, size);
  tile.for_each_row([&](const Tile::Row& row) {
    if (!row.owned) return;
    const uint4 chunk = layout[row.begin / 32];
    d_offsets[row.index] =
        start + chunk.w + Widths{chunk.x, chunk.y, chunk.z}.size(bits_below(row.begin % 32));
  });
}

template <class Codec>
class Rewriter {
 public:
  Rewriter(const Stream& stream, const Codec& codec, const Strings& input)
      : stream_(stream),
        codec_(codec),
        tiles_(cut_into_tiles(stream, input)),
        d_starts_(stream.allocate<int64_t>(tiles_.count + 1)),
        d_damaged_(stream.allocate<bool>(tiles_.count)) {
    stream.fill(d_starts_ + tiles_.count, 0, sizeof(int64_t));
    stream.fill(d_damaged_, 0, tiles_.count);
  }

  int64_t measure(const RowModes& modes, const RowStatuses& verdicts, Verdict mark) const {
    stream_.launch(measure_kernel<Codec>, tiles_.count, codec_, tiles_, modes, verdicts, mark,
                   d_starts_, d_damaged_);
    stream_.exclusive_sum(d_starts_, tiles_.count + 1);
    return stream_.read(d_starts_ + tiles_.count);
  }

  Written write(const RowModes& modes, bool damaged, int64_t size) const {
    int32_t* d_offsets = stream_.allocate<int32_t>(tiles_.rows + 1);
    uint8_t* d_bytes = stream_.allocate<uint8_t>(size);
    const auto launch = [&](auto kernel) {
      stream_.launch(kernel, tiles_.count, codec_, tiles_, modes, d_starts_, d_damaged_, d_offsets,
                     d_bytes);
    };
    launch(write_kernel<Codec, false>);
    if (damaged) launch(write_kernel<Codec, true>);
    return {d_offsets, d_bytes};
  }

 private:
  const Stream& stream_;
  Codec codec_;
  Tiles tiles_;
  int64_t* d_starts_;
  bool* d_damaged_;
};

}  // namespace twin::gpu
