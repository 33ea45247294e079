// What the native library and a compiled UDF's kernel hand each other. Both sides include this,
// so the build installs it beside the library, for NVRTC.
#pragma once

namespace twin::compiled {

constexpr int most_nodes = 48;
/// Each row has this much for its result, so that a short one waits for no atomic.
constexpr int slot_bytes = 32;

/// One column of a nested type, in Arrow's layout. A column's children follow it.
struct Node {
  unsigned* validity;
  int* offsets;
  void* values;
};

/// A result, or a part of one. `word` is a number's bits, or the address of `size` bytes or cells.
struct alignas(16) Cell {
  /// A row that is handed over has `handed_over` plus the number of its cause.
  enum State : int { pending, null, present, handed_over };

  long word;
  int size;
  int state;
};

/// The causes that every program has, as ir/causes.py numbers them.
enum Cause : int { raised, wide_integer, too_many_steps, too_much_memory, unreachable, follows };

/// Memory that rows take from one end, and never give back.
struct Region {
  unsigned char* bytes;
  unsigned long size;
};

/// Each launch starts with zeros.
struct Status {
  unsigned long first_used, later_used, staging_used;
  unsigned has_handed_over;
  unsigned pending;  ///< the rows that need more memory, or did not start for want of it
  unsigned starved;  ///< those of them that had some
  unsigned is_scratch_full, is_staging_full;
  unsigned has_lost_a_draw;  ///< a row drew a random number, and was then handed over
};

struct Frame {
  long rows;
  const int* order;           ///< the rows, longest first; or null
  const unsigned* long_rows;  ///< how many of those get a warp each; or null
  Node inputs[most_nodes];
  unsigned char* constants;
  Cell* results;
  /// A row's scratch. Its first chunk comes from a region of its own, so that the rows that have
  /// started can still grow when no more may start.
  Region first_chunks, later_chunks;
  /// The bytes and cells of results must outlast the scratch. They go into the row's slot, and what
  /// does not fit there into the staging.
  unsigned char* slots;
  Region staging;
  Status* status;
  /// The batch's own. A row that starts again for want of memory takes up its own draws again.
  long secret_key[2];
  long clock;  ///< nanoseconds since 1970, at the launch
};

}  // namespace twin::compiled
