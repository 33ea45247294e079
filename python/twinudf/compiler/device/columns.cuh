// Between columns and a row's values. A result is visited twice: to measure it, and to write it.
#pragma once

#include "frame.hpp"
#include "row.cuh"

namespace twin::compiled {

#ifdef __CUDACC__
__device__ inline void clear_bits(unsigned* word, unsigned bits) { atomicAnd(word, ~bits); }
__device__ inline void add_one(long* count) {
  atomicAdd(reinterpret_cast<unsigned long long*>(count), 1);
}
__device__ inline void lower_to(long* least, long row) {
  atomicMin(reinterpret_cast<long long*>(least), row);
}
#else
inline void clear_bits(unsigned* word, unsigned bits) { *word &= ~bits; }
inline void add_one(long* count) { ++*count; }
inline void lower_to(long* least, long row) { *least = row < *least ? row : *least; }
#endif

TWIN_FUNCTION inline bool is_null(const Node* node, long at) {
  return node->validity && !(reinterpret_cast<Byte*>(node->validity)[at >> 3] >> (at & 7) & 1);
}

/// Where a result goes. Each type knows how many nodes it spans and how many have offsets.
struct Output {
  const Node* node;
  long* nulls;
  long* next;  ///< for each node with offsets, where its next element goes
  bool writing;

  TWIN_FUNCTION Output after(int nodes, int counted) const {
    return {node + nodes, nulls + nodes, next + counted, writing};
  }

  TWIN_FUNCTION bool present(Any value, long at) const {
    if (writing && Row::is_none(value)) {
      clear_bits(node->validity + (at >> 5), 1u << (at & 31));
      add_one(nulls);
    }
    return !Row::is_none(value);
  }

  /// Gives where the elements start.
  TWIN_FUNCTION long reserve(long at, long count) const {
    *next += count;
    if (writing) node->offsets[at + 1] = int(*next);
    return *next - count;
  }
};

template <class T, Tag tag>
struct Numbers {
  static constexpr int nodes = 1, counted = 0;

  TWIN_FUNCTION static Any read(Row&, const Node* node, long at) {
    if (is_null(node, at)) return Row::none();
    const T value = static_cast<T*>(node->values)[at];
    return Row::box(tag, tag == Tag::real ? Row::to_bits(double(value)) : long(value));
  }

  TWIN_FUNCTION static void write(Output out, Any value, long at) {
    out.present(value, at);
    if (!out.writing) return;
    static_cast<T*>(out.node->values)[at] =
        tag == Tag::real ? T(Row::from_bits(value.word)) : T(value.word);
  }
};

using Flags = Numbers<Byte, Tag::boolean>;
template <class T>
using Ints = Numbers<T, Tag::integer>;
template <class T>
using Floats = Numbers<T, Tag::real>;

struct Nulls {
  static constexpr int nodes = 1, counted = 0;
  TWIN_FUNCTION static Any read(Row&, const Node*, long) { return Row::none(); }
};

template <Tag tag>
struct Texts {
  static constexpr int nodes = 1, counted = 1;

  TWIN_FUNCTION static Any read(Row&, const Node* node, long at) {
    if (is_null(node, at)) return Row::none();
    const int start = node->offsets[at], size = node->offsets[at + 1] - start;
    Byte *data = static_cast<Byte*>(node->values) + start, seen = 0;
    for (int i = 0; i < size; ++i) seen |= data[i];
    return Row::box(tag, Text{data, size, seen < 128});
  }

  TWIN_FUNCTION static void write(Output out, Any value, long at) {
    out.present(value, at);
    const long start = out.reserve(at, value.size);
    if (!out.writing) return;
    const Text target{static_cast<Byte*>(out.node->values) + start, value.size, false};
    Row::copy(target, 0, {reinterpret_cast<Byte*>(value.word), value.size, false});
  }
};

template <class Element>
struct Arrays {
  static constexpr int nodes = 1 + Element::nodes, counted = 1 + Element::counted;

  TWIN_FUNCTION static Any read(Row& row, const Node* node, long at) {
    if (is_null(node, at)) return Row::none();
    const long start = node->offsets[at], count = node->offsets[at + 1] - start;
    const Items items = row.new_tuple(count);
    for (long i = 0; i < count && !row.failed(); ++i) {
      items->items[i] = Element::read(row, node + 1, start + i);
    }
    return Row::box_list(items);
  }

  TWIN_FUNCTION static void write(Output out, Any value, long at) {
    const long count = out.present(value, at) ? Row::unbox_list(value)->count : 0;
    const long start = out.reserve(at, count);
    for (long i = 0; i < count; ++i) {
      Element::write(out.after(1, 1), Row::unbox_list(value)->items[i], start + i);
    }
  }
};

template <class... Fields>
struct Structs {
  static constexpr int nodes = (1 + ... + Fields::nodes), counted = (0 + ... + Fields::counted);

  TWIN_FUNCTION static Any read(Row& row, const Node* node, long at) {
    const Items items = is_null(node, at) ? nullptr : row.new_tuple(sizeof...(Fields));
    if (!items) return Row::none();
    Any* item = items->items;
    ++node;
    ((*item++ = Fields::read(row, node, at), node += Fields::nodes), ...);
    return Row::box_tuple(items);
  }

  /// The fields of a null are null too, as cuDF wants.
  TWIN_FUNCTION static void write(Output out, Any value, long at) {
    const Any* item = out.present(value, at) ? Row::unbox_tuple(value)->items : nullptr;
    out = out.after(1, 0);
    ((Fields::write(out, item ? *item++ : Row::none(), at),
      out = out.after(Fields::nodes, Fields::counted)),
     ...);
  }
};

}  // namespace twin::compiled
