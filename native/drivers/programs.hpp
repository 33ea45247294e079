// Runs a compiled UDF over a batch: measures the result, allocates it, and writes it.
//
// Each thread has an arena. Rows that outgrow theirs run again, on fewer threads with larger ones.
#pragma once

#include <iterator>

#include "core/call.hpp"
#include "device/frame.hpp"

namespace twin {

template <class Device>
class ProgramRun {
 public:
  ProgramRun(const Device& device, const twin_program& program)
      : device_(device), program_(program) {
    require(std::max(program.input_count, program.output_count) <= compiled::most_nodes,
            "the UDF has too many fields");
    for (int i = 0; i < program.input_count; ++i) frame_.inputs[i] = node_of(program.inputs[i]);
    for (int i = 0; i < program.output_count; ++i) counted_ += program.outputs[i].has_offsets != 0;
    frame_.rows = device.rows();
    frame_.constants = device.template allocate<uint8_t>(program.constant_bytes);
    device.upload(frame_.constants, program.constants, program.constant_bytes);
    frame_.levels = filled<uint8_t>(frame_.rows, 0);
    frame_.sizes = filled<long>(counted_ * (frame_.rows + 1), 0);
    frame_.status = filled<compiled::Status>(1, 0);
  }

  void run() {
    if (counted_ > 0) settle(0, frame_.rows, 0);
    allocate_result();
    frame_.writing = true;
    if (counted_ == 0) settle(0, frame_.rows, 0);
    for (int level = 0; counted_ > 0 && level <= deepest_; ++level) launch(0, frame_.rows, level);
    const compiled::Status status = device_.read(frame_.status);
    for (int i = 0; i < program_.output_count; ++i) program_.outputs[i].nulls = status.nulls[i];
  }

 private:
  static constexpr int64_t arena_sizes[] = {1 << 10, 1 << 12, 1 << 14, 1 << 16, 1 << 18,
                                            1 << 20, 1 << 22, 1 << 25, 1 << 28};
  /// All threads' arenas together, which bounds the threads. Only large rows pay for the second.
  static constexpr int64_t small_arenas = 1 << 27, large_arenas = 1 << 29;

  static compiled::Node node_of(const twin_node& node) {
    return {static_cast<unsigned*>(node.validity), static_cast<int*>(node.offsets), node.values};
  }

  template <class T>
  T* filled(int64_t count, int byte) const {
    T* block = device_.template allocate<T>(count);
    device_.fill(block, byte, count * static_cast<int64_t>(sizeof(T)));
    return block;
  }

  /// One row goes through all the levels first, so that an endless allocation fails early.
  void settle(int64_t first, int64_t last, int level) {
    const int64_t row = launch(first, last, level);
    if (row == compiled::no_row) return;
    if (arena_sizes[level] == *std::rbegin(arena_sizes)) {
      throw Error(TWIN_ROW_FAILED, "a row needs more than the 256 MiB that the GPU gives it", row);
    }
    settle(row, row + 1, level + 1);
    settle(row + 1, last, level + 1);
  }

  /// Gives the first row that outgrew its arena.
  int64_t launch(int64_t first, int64_t last, int level) {
    if (first == last) return compiled::no_row;
    deepest_ = std::max(deepest_, level);
    frame_.first = first, frame_.last = last, frame_.level = level;
    frame_.arena_size = arena_sizes[level];
    const int64_t all_arenas = level == 0 ? small_arenas : large_arenas;
    frame_.threads = std::clamp<int64_t>(all_arenas / frame_.arena_size, 1, last - first);
    if (const int64_t bytes = frame_.threads * frame_.arena_size; bytes > arena_bytes_) {
      frame_.arenas = device_.template allocate<uint8_t>(arena_bytes_ = bytes);
    }
    device_.fill(frame_.status, 0x7f, 2 * sizeof(long));
    device_.run(program_, frame_);
    const compiled::Status status = device_.read(frame_.status);
    if (status.failed_row != compiled::no_row) {
      throw Error(TWIN_ROW_FAILED, "a row raised an error on the GPU", status.failed_row);
    }
    return status.outgrown_row;
  }

  void allocate_result() {
    long* sizes = frame_.sizes;
    for (int i = 0; i < program_.output_count; ++i) {
      twin_node& node = program_.outputs[i];
      node.elements = node.rows =
          node.list < 0 ? frame_.rows : program_.outputs[node.list].elements;
      node.validity = filled<uint8_t>((node.rows / 512 + 1) * 64, 0xff);  // padded as cuDF's are
      if (node.has_offsets) {
        device_.exclusive_sum(reinterpret_cast<int64_t*>(sizes), frame_.rows + 1);
        require_string_fits(node.elements = device_.read(sizes + frame_.rows));
        node.offsets = filled<int32_t>(node.rows + 1, 0);
        sizes += frame_.rows + 1;
      }
      if (node.width) node.values = device_.template allocate<uint8_t>(node.elements * node.width);
      frame_.outputs[i] = node_of(node);
    }
  }

  const Device& device_;
  const twin_program& program_;
  compiled::Frame frame_{};
  int counted_ = 0, deepest_ = 0;
  int64_t arena_bytes_ = 0;
};

}  // namespace twin
