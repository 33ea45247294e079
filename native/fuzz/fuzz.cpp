// Calls kernels on the CPU with seeded random columns: twin_fuzz SEED ROUNDS KERNEL...
//
// Every buffer is a heap block of exactly its size, so that AddressSanitizer sees any access beside
// it. A digest of each kernel's results is printed, to compare between instruction sets.
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <deque>
#include <memory>
#include <random>
#include <string>
#include <vector>

#include "twinudf.h"

namespace {

/// The memory of one call, arguments and results alike.
struct Heap {
  void* allocate(size_t size) { return blocks.emplace_back(std::malloc(size), std::free).get(); }

  template <class T>
  const T* copy(const std::vector<T>& values) {
    void* block = allocate(values.size() * sizeof(T));
    if (!values.empty()) std::memcpy(block, values.data(), values.size() * sizeof(T));
    return static_cast<const T*>(block);
  }

  std::vector<std::unique_ptr<void, void (*)(void*)>> blocks;
  std::deque<twin_column> children;
  int64_t allowed = INT64_MAX;  // allocations until the memory runs out
};

class Generator {
 public:
  explicit Generator(uint64_t seed) : random_(seed) {}

  int64_t below(int64_t bound) { return static_cast<int64_t>(random_() % bound); }

  /// Mostly small, and now and then up to `largest`.
  int64_t size(int64_t largest) {
    return below(below(8) ? std::min<int64_t>(largest, 40) : largest);
  }

  /// `sizes` holds the length of each string or list, those before the slice included.
  twin_column column(Heap& heap, int type, int element, int64_t rows,
                     const std::vector<int64_t>& sizes) {
    const int64_t all = static_cast<int64_t>(sizes.size());
    twin_column result{type, static_cast<int32_t>(below(12)), rows, all - rows, 0, {}, {}, {}, {}};
    if (below(3) == 0) {
      std::vector<uint8_t> bitmap((all + 7) / 8);
      for (uint8_t& byte : bitmap) byte = below(2) ? 0xFF : random_() | random_();
      result.validity = heap.copy(bitmap);
    }
    std::vector<int32_t> offsets{0};
    for (const int64_t size : sizes) offsets.push_back(offsets.back() + size);
    if (type == TWIN_STRING || type == TWIN_LIST) result.offsets = heap.copy(offsets);
    if (type == TWIN_STRING) {
      result.values = heap.copy(text(offsets.back()));
    } else if (type == TWIN_LIST) {
      const std::vector<int64_t> none(offsets.back() + below(3));
      result.child = &heap.children.emplace_back(column(heap, element, 0, offsets.back(), none));
    } else if (type == TWIN_FLOAT32) {
      result.values = heap.copy(numbers<float>(all));
    } else if (type == TWIN_FLOAT64) {
      result.values = heap.copy(numbers<double>(all));
    } else {
      std::vector<uint8_t> bytes(all * width(type));
      for (uint8_t& byte : bytes) byte = random_();
      result.values = heap.copy(bytes);
    }
    return result;
  }

  static int width(int type) {
    if (type == TWIN_DECIMAL64 || type == TWIN_FLOAT64 || type == TWIN_INT64) return 8;
    return type == TWIN_DECIMAL128 ? 16 : type == TWIN_BOOL ? 1 : 4;
  }

 private:
  std::vector<uint8_t> text(int64_t size) {
    static const std::string pieces[] = {"a",   "41",  " ",   "+",   "é",   "😀",  "%20",
                                         "%C3", "%A9", "%F0", "%9F", "%+1", "%٤١", "%",
                                         "::",  "1.",  "/",   "=",   "KN"};
    const int64_t choices = 6 + below(14), noise = below(2) ? 1000 : 4;
    std::string text;
    while (static_cast<int64_t>(text.size()) < size) {
      text += below(noise) ? pieces[below(choices)] : std::string(1, static_cast<char>(random_()));
    }
    return {text.begin(), text.begin() + size};
  }

  template <class T>
  std::vector<T> numbers(int64_t count) {
    static const double odd[] = {0, -0.0, 1, NAN, INFINITY, 1e38, 1e-44, 1e308, 5e-324};
    const int64_t rarity = below(2) ? 10'000 : 10, steps = below(2) ? 4 : 1'000'000;
    std::vector<T> values(count);
    for (T& value : values) {
      value = static_cast<T>(below(rarity) ? below(steps) / 3.0 : odd[below(sizeof(T) + 1)]);
    }
    return values;
  }

  std::mt19937_64 random_;
};

/// FNV-1a of every valid row, which also proves that all of it can be read.
uint64_t digest(uint64_t hash, const twin_column& result) {
  if (result.type == TWIN_LIST || result.type == TWIN_STRUCT) {
    for (int i = 0; i < (result.offsets ? 1 : result.width); ++i)
      hash = digest(hash, result.child[i]);
    return hash;
  }
  const auto* bytes = static_cast<const uint8_t*>(result.values);
  const int width = Generator::width(result.type);
  for (int64_t row = 0; row < result.rows; ++row) {
    bool skipped = result.validity && !(result.validity[row / 8] >> row % 8 & 1);
    if (result.type == TWIN_FLOAT32) {  // a NaN's sign and payload are not promised
      skipped = skipped || std::isnan(static_cast<const float*>(result.values)[row]);
    } else if (result.type == TWIN_FLOAT64) {
      skipped = skipped || std::isnan(static_cast<const double*>(result.values)[row]);
    }
    const int64_t begin = result.offsets ? result.offsets[row] : row * width;
    const int64_t end = result.offsets ? result.offsets[row + 1] : begin + width;
    for (int64_t i = begin; i < end && !skipped; ++i) hash = (hash ^ bytes[i]) * 0x100000001B3;
    hash = (hash ^ skipped) * 0x100000001B3;
  }
  return hash;
}

/// The types and number of a call's columns, and its options.
struct Shape {
  explicit Shape(Generator& generator)
      : type(generator.below(2) ? TWIN_STRING + generator.below(2) : generator.below(TWIN_BOOL)),
        element(generator.below(3)),
        columns(1 << generator.below(3)) {
    for (int64_t& option : options) option = generator.below(5);
  }

  int type, element, columns;
  int64_t options[6];
};

twin_status call(const char* kernel, const Shape& shape, int64_t rows, Generator& generator,
                 uint64_t& hash) {
  Heap heap;
  const int64_t before = generator.below(10);
  const int64_t longest = generator.below(4) ? 70 : 3000;
  std::vector<int64_t> sizes(before + rows);
  for (int64_t& size : sizes) size = generator.size(longest);
  std::vector<twin_column> columns(shape.columns);
  for (twin_column& column : columns) {
    if (rows && generator.below(10) == 0) ++sizes[generator.below(sizes.size())];
    column = generator.column(heap, shape.type, shape.element, rows, sizes);
  }
  if (rows && columns.size() > 1 && generator.below(10) == 0) columns[1].rows = 1;
  if (generator.below(20) == 0) heap.allowed = generator.below(6);

  const twin_allocate allocate = [](void* memory, int64_t size) {
    Heap& heap = *static_cast<Heap*>(memory);
    return heap.allowed-- > 0 ? heap.allocate(size) : nullptr;
  };
  twin_column result, children[TWIN_MOST_CHILDREN];
  const twin_request request{kernel, rows,     columns.data(), shape.options, shape.columns, 6,
                             0,      allocate, &heap,          nullptr,       children};
  twin_error error;
  const twin_status status = twin_call(&request, &result, &error);
  hash = status == TWIN_OK ? digest(hash, result) : hash * 31 + status + error.row;
  if (status != TWIN_INTERNAL) return status;
  std::fprintf(stderr, "%s: %s\n", kernel, error.message);
  std::abort();
}

}  // namespace

int main(int count, char** arguments) {
  if (count < 4) return std::fputs("usage: twin_fuzz SEED ROUNDS KERNEL...\n", stderr), 2;
  for (int i = 3; i < count; ++i) {
    Generator generator(std::stoull(arguments[1]));
    uint64_t hash = 0;
    int answered = 0;
    for (int round = std::stoi(arguments[2]); round > 0; --round) {
      Shape shape(generator);  // mostly one that the kernel takes
      while (round % 10 && call(arguments[i], shape, 0, generator, hash) == TWIN_BAD_ARGUMENT)
        shape = Shape(generator);
      answered += call(arguments[i], shape, generator.size(300), generator, hash) == TWIN_OK;
    }
    std::printf("%s %d %llx\n", arguments[i], answered, static_cast<unsigned long long>(hash));
  }
}
