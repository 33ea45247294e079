// Runs a compiled UDF over a batch. Each row runs once, unless memory runs out.
//
// Rows start for as long as the scratch lasts, and the kernel is launched again for the others.
// Where rows are long they go in order of size, so that a warp's rows take about as long.
#pragma once

#include <sys/random.h>

#include <chrono>

#include "drivers/cells.hpp"

namespace twin {

/// What a row's size is worked out from: the offsets of the arguments that are not in a list.
struct RowSizes {
  TWIN_INLINE int64_t operator()(int64_t row) const {
    int64_t bytes = 0;
    for (int i = 0; i < count; ++i)
      bytes += int64_t{offsets[i][row + 1] - offsets[i][row]} * widths[i];
    return bytes;
  }

  /// Adds a column and its children, here and to the frame's inputs.
  void add(const twin_column& column, bool is_in_a_list, compiled::Frame& frame) {
    require(nodes < compiled::most_nodes, "the UDF has too many fields");
    require(column.offset == 0, "a compiled UDF takes no sliced column");
    frame.inputs[nodes++] = {reinterpret_cast<unsigned*>(const_cast<uint8_t*>(column.validity)),
                             const_cast<int*>(column.offsets), const_cast<void*>(column.values)};
    const int width = is_text(column) ? 1 : 8;
    if (has_offsets(column)) total += column.width * width;
    if (column.offsets && !is_in_a_list) offsets[count] = column.offsets, widths[count++] = width;
    for (int64_t i = 0; i < child_count(column); ++i)
      add(column.child[i], is_in_a_list || has_offsets(column), frame);
  }

  const int32_t* offsets[compiled::most_nodes];
  int widths[compiled::most_nodes];
  int count = 0, nodes = 0;
  int64_t total = 0;
};

/// Orders the rows, and gives the most threads that the kernel may then need.
template <class Device>
int64_t order_by_size(const Device& device, RowSizes sizes, compiled::Frame& frame) {
  constexpr int64_t long_row = 4096;
  const int64_t rows = device.rows();
  auto* keys = device.template allocate<uint8_t>(rows);
  auto* long_rows = device.template allocate<uint32_t>(1);
  device.fill(long_rows, 0, sizeof *long_rows);
  device.for_each(rows, [=] TWIN_HD(int64_t row) {
    const int64_t size = sizes(row);
    int shift = 0;
    while (size >> shift >= 8) ++shift;
    keys[row] = 255 - (4 * shift + (size >> shift));  // four classes for each power of two
    if (size >= long_row) add_to(long_rows, 1);
  });
  frame.order = device.sorted_places(keys, rows), frame.long_rows = long_rows;
  return rows + 31 * std::min(rows, sizes.total / long_row);
}

/// The scratch and the staging of a batch, which grow when a launch has run out.
template <class Device>
class LaunchMemory {
 public:
  LaunchMemory(const Device& device, compiled::Frame& frame, int64_t scratch, int64_t staging)
      : device_(device), frame_(frame) {
    new_scratch(std::min(scratch, usual_scratch));
    new_staging(staging);
  }

  void adapt(const compiled::Status& status, int64_t finished) {
    if (status.is_staging_full) {
      new_staging(std::max<int64_t>(2 * staging_size_, status.staging_used - frame_.staging.size));
    } else {  // what is used holds results
      frame_.staging.bytes += status.staging_used, frame_.staging.size -= status.staging_used;
    }
    if (!status.is_scratch_full) return;
    if (size_ < usual_scratch) return new_scratch(usual_scratch);
    if (status.starved <= finished) return;
    if (frame_.first_chunks.size == 0 && size_ < largest_scratch)
      return new_scratch(largest_scratch, 0);
    divide(frame_.first_chunks.size / 8);  // so that fewer rows start, and each can have more
  }

 private:
  /// The second holds all the chunks of one row that reaches its limit.
  static constexpr int64_t usual_scratch = 1 << 29, largest_scratch = 1 << 30;

  void new_scratch(int64_t size, int64_t halves_for_first_chunks = 1) {
    frame_.first_chunks.bytes = device_.template allocate<uint8_t>(size_ = size);
    divide(size / 2 * halves_for_first_chunks);
  }

  void divide(int64_t first) {
    frame_.first_chunks.size = first = first < 4096 ? 0 : first & ~int64_t{255};
    frame_.later_chunks = {frame_.first_chunks.bytes + first, static_cast<uint64_t>(size_ - first)};
  }

  /// Earlier blocks keep the results that are in them.
  void new_staging(int64_t size) {
    frame_.staging = {device_.template allocate<uint8_t>(staging_size_ = size),
                      static_cast<uint64_t>(size)};
  }

  const Device& device_;
  compiled::Frame& frame_;
  int64_t size_ = 0, staging_size_ = 0;
};

/// For each row the number of the cause for which it was handed over, or else a negative one.
template <class Device>
const int32_t* gather_causes(const Device& device, const compiled::Cell* results) {
  auto* causes = device.template allocate<int32_t>(device.rows());
  device.for_each(device.rows(), [=] TWIN_HD(int64_t row) {
    causes[row] = results[row].state - compiled::Cell::handed_over;
  });
  return causes;
}

/// Python draws anew for a row that is handed over. If it got only the rows whose first draws led
/// there, such draws would be rarer in the result than they should be.
template <class Device>
void hand_over_all(const Device& device, compiled::Cell* results) {
  using compiled::Cell;
  device.for_each(device.rows(), [=] TWIN_HD(int64_t row) {
    if (results[row].state < Cell::handed_over)
      results[row] = {0, 0, int{Cell::handed_over} + compiled::follows};
  });
}

/// `launch(frame, threads)` runs the kernel.
template <class Device, class Launch>
void run_program(const Device& device, const twin_request& request, twin_column& result,
                 const int32_t** causes, uint8_t* constants, Launch launch) {
  // Shorter rows seldom outgrow their stack, and gain nothing from being ordered.
  constexpr int64_t short_row = 48, least_memory = 1 << 22;
  const int64_t rows = device.rows();
  compiled::Frame frame{};
  RowSizes sizes{};
  for (int i = 0; i < request.column_count; ++i) sizes.add(request.columns[i], false, frame);
  frame.rows = rows, frame.constants = constants;
  require(getentropy(frame.secret_key, sizeof frame.secret_key) == 0, "the system has no entropy");
  frame.results = device.template allocate<compiled::Cell>(rows);
  frame.status = device.template allocate<compiled::Status>(1);
  device.fill(frame.results, 0, rows * sizeof(compiled::Cell));

  const bool are_short = sizes.total <= short_row * rows;
  const bool is_number = !has_offsets(result) && !child_count(result);
  const int64_t threads = are_short ? rows : order_by_size(device, sizes, frame);
  if (!is_number) frame.slots = device.template allocate<uint8_t>(rows * compiled::slot_bytes);
  LaunchMemory memory(device, frame, least_memory + (are_short ? 0 : 8 * sizes.total + 1024 * rows),
                      is_number ? 0 : least_memory + sizes.total + 16 * rows);
  bool has_handed_over = false;
  for (int64_t pending = rows; pending > 0;) {
    device.fill(frame.status, 0, sizeof(compiled::Status));
    frame.clock = std::chrono::system_clock::now().time_since_epoch() / std::chrono::nanoseconds(1);
    launch(frame, threads);
    const compiled::Status status = device.read(frame.status);
    has_handed_over |= status.has_handed_over;
    if (status.has_lost_a_draw) {
      hand_over_all(device, frame.results);
      break;
    }
    if (status.pending) memory.adapt(status, pending - status.pending);
    pending = status.pending;
  }
  *causes = has_handed_over ? gather_causes(device, frame.results) : nullptr;
  gather_column(device, {frame.results, nullptr, rows}, result);
}

}  // namespace twin
