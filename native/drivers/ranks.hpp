// The driver for ranking metrics: functions of a list of scores and a list of labels that are sums
// over the relevant items, each term depending only on where its item stands.
//
// A short list is never sorted: a team of lanes counts the items above each relevant one. A long
// list is sorted by the whole device, one list after another.
//
// A metric provides:
//   cutoff                      items that start below this rank add nothing
//   labels                      which labels are allowed, and which are relevant
//   has_classes                 false if the relevant labels are always just the positive ones
//   term(RankCounts, label)       one wholly relevant item's share of the sum
//   needs_relevant_counts()     whether term reads those fields of the RankCounts
//   ideal_term(above, count, label)   the share of equal labels in the best order, if needs_ideal()
//   finish(ItemCounts, sum, ideal) -> Outcome
#pragma once

#include <cmath>

#include "drivers/outcome.hpp"

namespace twin {

struct LabelRules {
  template <class T>
  TWIN_INLINE bool takes(T label) const {
    return (label >= static_cast<T>(smallest)) & (label <= static_cast<T>(largest));
  }

  double smallest, largest;
  bool unjudged_ok;      // a label may be null
  double floor = 0;      // the relevant labels are those above it
  bool shares = false;   // a label under 1 is that share of a relevant item
  bool any_two = false;  // in a list of just two labels, the lower is the floor
};

/// Counts of the items with a higher score and of those with the same, the item itself included.
struct RankCounts {
  int32_t above, tied;
  double relevant_above, relevant_tied;
};

/// An item is retrieved if it has a score, and found if it is also relevant.
struct ItemCounts {
  int32_t size, retrieved;
  double relevant, found;
  bool judged;  // some label is not null
};

template <class To, class From>
TWIN_INLINE To bits_as(From value) {
  static_assert(sizeof(To) == sizeof(From));
  To result;
  memcpy(&result, &value, sizeof result);
  return result;
}

/// One list. A null score reads as NaN, which compares with nothing, and a null label as 0.
template <class T, bool Nulls>
struct Items {
  TWIN_INLINE bool retrieved(int i) const { return present(score_validity, first_score + i); }
  TWIN_INLINE bool judged(int i) const { return present(label_validity, first_label + i); }
  TWIN_INLINE T score(int i) const { return retrieved(i) ? scores[i] : static_cast<T>(NAN); }
  TWIN_INLINE T label(int i) const { return judged(i) ? labels[i] : 0; }

  template <class Metric>
  TWIN_INLINE bool invalid(const Metric& metric, int i) const {
    return (retrieved(i) & (scores[i] != scores[i])) | !metric.labels.takes(label(i)) |
           (!judged(i) & !metric.labels.unjudged_ok);
  }

  TWIN_INLINE static bool present(const uint8_t* validity, int64_t i) {
    return !Nulls || !validity || test_bit(validity, i);
  }

  const T *scores, *labels;
  int32_t size;
  const uint8_t *score_validity, *label_validity;
  int64_t first_score, first_label;
};

/// The sum of the ideal terms, found by stepping down through the distinct labels.
template <class Team, class Metric, class T, bool Nulls>
TWIN_INLINE double count_ideal(Team team, const Metric& metric, const Items<T, Nulls>& items,
                               int32_t relevant) {
  // Positive floats order as their bits do, and compilers vectorise a maximum of integers.
  using Bits = std::conditional_t<sizeof(T) == 4, int32_t, int64_t>;
  double ideal = 0;
  Bits ceiling = bits_as<Bits>(static_cast<T>(INFINITY));
  for (int32_t above = 0; above < relevant && above < metric.cutoff;) {
    Bits highest = 0;
    for (int i = team.lane; i < items.size; i += Team::width) {
      const Bits bits = bits_as<Bits>(items.label(i));
      const Bits lower = bits & -static_cast<Bits>(bits < ceiling);
      highest = lower > highest ? lower : highest;
    }
    ceiling = team.max(highest);
    const T label = bits_as<T>(ceiling);
    const int32_t count = team.count(items.size, [&](int i) { return items.label(i) == label; });
    ideal += metric.ideal_term(above, count, label);
    above += count;
  }
  return ideal;
}

/// The lower label of a list that has just two, or else `otherwise`.
template <class Team, class T, bool Nulls>
TWIN_INLINE T lower_of_two(Team team, const Items<T, Nulls>& items, T otherwise) {
  T low = INFINITY, high = -INFINITY;
  for (int i = team.lane; i < items.size; i += Team::width) {
    low = lesser(low, items.label(i)), high = greater(high, items.label(i));
  }
  low = -team.max(-low), high = team.max(high);
  const auto is_third = [&](int i) { return (items.label(i) > low) & (items.label(i) < high); };
  return low < high && !team.count(items.size, is_third) ? low : otherwise;
}

/// The sum of `relevance` over the items that pass `test`. Whole items are counted, which is
/// faster.
template <class Team, class Relevance, class Test>
TWIN_INLINE double relevance_of(Team team, int32_t size, Relevance relevance, Test test) {
  if constexpr (std::is_same_v<decltype(relevance(0)), bool>) {
    return team.count(size, [&](int i) { return test(i) & relevance(i); });
  } else {
    double sum = 0;
    for (int i = team.lane; i < size; i += Team::width) sum += test(i) ? relevance(i) : 0;
    for (int half = Team::width / 2; half > 0; half /= 2) sum += team.from(team.lane ^ half, sum);
    return sum;
  }
}

/// `relevance` gives an item's, as a bool or as a share from 0 to 1.
template <class Team, class Metric, class T, bool Nulls, class Relevance>
TWIN_INLINE Outcome<double> count_terms(Team team, const Metric& metric,
                                        const Items<T, Nulls>& items, Relevance relevance) {
  const auto count = [&](auto test) { return team.count(items.size, test); };
  const auto hits = [&](auto test) { return relevance_of(team, items.size, relevance, test); };
  const double relevant = hits([](int) { return true; });
  ItemCounts census{items.size, items.size, relevant, relevant, items.size > 0};
  if constexpr (Nulls) {
    census.retrieved = count([&](int i) { return items.retrieved(i); });
    census.found = hits([&](int i) { return items.retrieved(i); });
    census.judged = count([&](int i) { return items.judged(i); });
  }

  double sum = 0;
  T past_cutoff = NAN;  // the best score known to start below the cutoff
  const auto may_count = [&](int i) {
    return (relevance(i) != 0) & items.retrieved(i) & !(items.score(i) <= past_cutoff);
  };
  team.each(items.size, may_count, [&](int item) {
    const T score = items.score(item);
    const double own = relevance(item);
    RankCounts standing{count([&](int i) { return items.score(i) > score; }), 1, 0, own};
    if (standing.above >= metric.cutoff) {
      past_cutoff = score > past_cutoff || past_cutoff != past_cutoff ? score : past_cutoff;
      return;
    }
    standing.tied = count([&](int i) { return items.score(i) == score; });
    if (metric.needs_relevant_counts()) {
      standing.relevant_above = hits([&](int i) { return items.score(i) > score; });
      if (standing.tied > 1) {
        standing.relevant_tied = hits([&](int i) { return items.score(i) == score; });
      }
    }
    sum += own * metric.term(standing, items.label(item));
  });
  const double ideal =
      metric.needs_ideal() ? count_ideal(team, metric, items, static_cast<int32_t>(relevant)) : 0;
  return metric.finish(census, sum, ideal);
}

/// A short list's result. Every lane of the team takes the same path and gets the same answer.
template <class Team, class Metric, class T, bool Nulls>
TWIN_INLINE Outcome<double> count_ranks(Team team, const Metric& metric,
                                        const Items<T, Nulls>& items) {
  const auto count = [&](auto test) { return team.count(items.size, test); };
  if (count([&](int i) { return items.invalid(metric, i); })) return {Verdict::failure};
  T floor = 0;
  if constexpr (Metric::has_classes) {
    const auto is_share = [&](int i) { return (items.label(i) > 0) & (items.label(i) < 1); };
    if (metric.labels.shares && count(is_share)) {
      const auto share = [&](int i) { return lesser<double>(items.label(i), 1); };
      return count_terms(team, metric, items, share);
    }
    floor = static_cast<T>(metric.labels.floor);
    if (metric.labels.any_two) floor = lower_of_two(team, items, floor);
  }
  return count_terms(team, metric, items, [&](int i) { return items.label(i) > floor; });
}

/// What a device's Sorter sorts.
struct SortColumns {
  uint64_t* keys;
  double* values;
};

/// The lists that are left for sorting.
struct LongLists {
  uint32_t count, longest;
};

/// One row's work for a team.
template <class Metric, class T, bool Nulls>
struct RankedLists {
  TWIN_INLINE Items<T, Nulls> operator[](int64_t row) const {
    const Span<T> a = scores[row], b = labels[row];
    return {a.data,
            b.data,
            static_cast<int32_t>(a.size),
            scores.elements.validity,
            labels.elements.validity,
            a.data - scores.elements.values,
            b.data - labels.elements.values};
  }

  template <class Team>
  TWIN_INLINE void run(Team team, int64_t row) const {
    Outcome<double> outcome{Verdict::value};
    if (scores.valid(row) && labels.valid(row)) {
      const int64_t size = scores[row].size;
      if (size != labels[row].size) {
        outcome.verdict = Verdict::failure;
      } else if (size <= Team::longest) {
        outcome = count_ranks(team, metric, (*this)[row]);
      } else if (team.lane == 0) {
        long_rows[take_next(&long_lists->count)] = {static_cast<int32_t>(row), (*this)[row].size};
        raise_to(&long_lists->longest, static_cast<uint32_t>(size));
      }
    }
    if (team.lane == 0) store(row, outcome);
  }

  TWIN_INLINE void store(int64_t row, Outcome<double> outcome) const {
    results[row] = outcome.value;
    verdicts.record(row, outcome.verdict);
  }

  struct LongRow {
    int32_t row, size;
  };

  Metric metric;
  Lists<T> scores, labels;
  RowStatuses verdicts;
  double* results;
  LongLists* long_lists;
  LongRow* long_rows;
};

}  // namespace twin
