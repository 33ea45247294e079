// The rest of drivers/ranks.hpp: long lists, each sorted by the whole device, and the entry.
#pragma once

#include "drivers/ranks.hpp"

namespace twin {

/// Sorts best first. Only an item that was not retrieved has the last key.
constexpr uint64_t last_key = ~uint64_t{0};

TWIN_INLINE uint64_t rank_key(double score) {
  const uint64_t bits = bits_as<uint64_t>(score + 0.0);  // which makes one zero of the two
  return bits >> 63 ? bits : bits ^ last_key >> 1;
}

/// The first place from `low` to `high` whose key is at least `key`.
TWIN_INLINE int32_t first_from(const uint64_t* keys, int32_t low, int32_t high, uint64_t key) {
  while (low < high) {
    const int32_t middle = low + (high - low) / 2;
    if (keys[middle] < key) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

/// From 0 to 1. `own_floor` is read only if the rules let a list have its own.
TWIN_INLINE double relevance(const LabelRules& rules, const double* own_floor, double label) {
  if (!(label > (rules.any_two ? *own_floor : rules.floor))) return 0;
  return rules.shares ? lesser(label, 1.0) : 1;
}

/// Memory for one long list, which the next one uses again.
template <class Device>
struct RankScratch {
  struct Flags {
    uint32_t invalid, judged;
  };

  RankScratch(Device& device, int64_t size)
      : sorter(device, size),
        relevant_before(device.template allocate<double>(size + 1)),
        terms(device.template allocate<double>(size)),
        sums(device.template allocate<double>(2)),
        floor(device.template allocate<double>(1)),
        flags(device.template allocate<Flags>(1)) {}

  typename Device::Sorter sorter;
  double* relevant_before;
  double* terms;
  double* sums;
  double* floor;
  Flags* flags;
};

/// Sorts a list's labels by themselves, or else by score.
template <class Device, class Work>
SortColumns sort_items(Device& device, RankScratch<Device>& scratch, const Work& work, int32_t row,
                       int32_t size, bool by_label) {
  uint64_t* const keys = scratch.sorter.unsorted().keys;
  double* const labels = scratch.sorter.unsorted().values;
  auto* const flags = scratch.flags;
  device.for_each(size, [=] TWIN_HD(int64_t i) {
    const auto items = work[row];
    labels[i] = items.label(i);
    keys[i] = by_label             ? rank_key(labels[i])
              : items.retrieved(i) ? rank_key(items.score(i))
                                   : last_key;
    raise_to(&flags->invalid, items.invalid(work.metric, i));
    raise_to(&flags->judged, items.judged(i));
  });
  // A float leaves the low 29 bits of its double empty.
  return scratch.sorter.sort(size, sizeof(*work.scores.elements.values) == sizeof(float) ? 29 : 0);
}

template <class Device, class Work>
void sort_ranks(Device& device, RankScratch<Device>& scratch, const Work& work, int32_t row,
                int32_t size) {
  const auto metric = work.metric;
  double *const before = scratch.relevant_before, *const floor = scratch.floor;
  double *const terms = scratch.terms, *const sums = scratch.sums;
  const auto* const flags = scratch.flags;
  device.fill(scratch.flags, 0, sizeof *flags);
  device.fill(sums, 0, 2 * sizeof(double));

  if (metric.needs_ideal()) {
    const double* labels = sort_items(device, scratch, work, row, size, true).values;
    device.for_each(size, [=] TWIN_HD(int64_t i) {
      terms[i] = labels[i] > 0 && i < metric.cutoff ? metric.ideal_term(i, 1, labels[i]) : 0;
    });
    scratch.sorter.sum(terms, size, sums + 1);
  }

  if (metric.labels.any_two) {
    const SortColumns by_label = sort_items(device, scratch, work, row, size, true);
    device.for_each(1, [=] TWIN_HD(int64_t) {
      const int32_t second = first_from(by_label.keys, 0, size, by_label.keys[0] + 1);
      const double lowest = by_label.values[size - 1];
      *floor = second < size && by_label.values[second] == lowest ? lowest : metric.labels.floor;
    });
  }

  const auto sorted = sort_items(device, scratch, work, row, size, false);
  const uint64_t* keys = sorted.keys;
  const double* labels = sorted.values;
  device.for_each(size + int64_t{1}, [=] TWIN_HD(int64_t i) {
    before[i] = i < size ? relevance(metric.labels, floor, labels[i]) : 0;
  });
  scratch.sorter.exclusive_sum(before, size + int64_t{1});
  device.for_each(size, [=] TWIN_HD(int64_t i) {
    terms[i] = 0;
    const uint64_t key = keys[i];
    const double own = relevance(metric.labels, floor, labels[i]);
    if (own == 0 || key == last_key) return;
    const int32_t at = static_cast<int32_t>(i);
    const int32_t begin = at && keys[at - 1] == key ? first_from(keys, 0, at, key) : at;
    if (begin >= metric.cutoff) return;
    const bool tied_below = at + 1 < size && keys[at + 1] == key;
    const int32_t end = tied_below ? first_from(keys, at, size, key + 1) : at + 1;
    const double relevant_above = before[begin], relevant_tied = before[end] - before[begin];
    terms[i] = own * metric.term({begin, end - begin, relevant_above, relevant_tied}, labels[i]);
  });
  scratch.sorter.sum(terms, size, sums);

  device.for_each(1, [=] TWIN_HD(int64_t) {
    const int32_t retrieved = first_from(keys, 0, size, last_key);
    const ItemCounts census{size, retrieved, before[size], before[retrieved], flags->judged != 0};
    work.store(row, flags->invalid ? Outcome<double>{Verdict::failure}
                                   : metric.finish(census, sums[0], sums[1]));
  });
}

/// A NaN score, a label that the metric does not take, or lists of unequal length fail.
template <class T, bool Nulls, class Device, class Metric>
twin_column rank_lists(Device& device, const Metric& metric) {
  using Work = RankedLists<Metric, T, Nulls>;
  const Lists<T> scores(device.column(0)), labels(device.column(1));
  const Work work{metric,
                  scores,
                  labels,
                  RowStatuses(device, scores, labels),
                  device.template allocate<double>(device.rows()),
                  device.template allocate<LongLists>(1),
                  device.template allocate<typename Work::LongRow>(device.rows())};
  device.fill(work.long_lists, 0, sizeof(LongLists));
  device.for_each_team(work);
  if (const LongLists left = device.read(work.long_lists); left.count) {
    RankScratch<Device> scratch(device, left.longest);
    for (uint32_t i = 0; i < left.count; ++i) {
      const auto [row, size] = device.read(work.long_rows + i);
      sort_ranks(device, scratch, work, row, size);
    }
  }
  return make_column(TWIN_FLOAT64, device.rows(), work.verdicts.finish(device), work.results);
}

template <class Device, class Metric>
twin_column rank_lists(Device& device, const Metric& metric) {
  const twin_column *scores = device.column(0).child, *labels = device.column(1).child;
  require(scores && labels, "expected list columns");
  const bool nulls = scores->validity || labels->validity;
  if (scores->type == TWIN_FLOAT32) {
    return nulls ? rank_lists<float, true>(device, metric)
                 : rank_lists<float, false>(device, metric);
  }
  return nulls ? rank_lists<double, true>(device, metric)
               : rank_lists<double, false>(device, metric);
}

}  // namespace twin
