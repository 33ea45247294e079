// What the native library hands to a compiled UDF's kernel. Both sides include this.
#pragma once

namespace twin::compiled {

constexpr int most_nodes = 48;
constexpr long no_row = 0x7f7f7f7f7f7f7f7f;  // as memset can write it

/// One column of a nested type, in Arrow's layout. A column's children follow it.
struct Node {
  unsigned* validity;
  int* offsets;
  void* values;
};

struct Status {
  long failed_row;
  long outgrown_row;  ///< the first whose arena was too small
  long nulls[most_nodes];
};

struct Frame {
  long first, last, rows, threads;
  Node inputs[most_nodes], outputs[most_nodes];
  unsigned char* constants;
  unsigned char* arenas;
  long arena_size;
  unsigned char* levels;  ///< for each row, which size of arena it needs
  int level;
  bool writing;  ///< or else measuring
  /// For each output node that has offsets, `rows + 1` numbers: how much each row adds to it, and
  /// when writing, where each row starts.
  long* sizes;
  Status* status;
};

}  // namespace twin::compiled
