// The ranking metrics. The options are the cutoff k, or 0 for none, and the convention. An area
// has only the convention.
//
// Each is its mean over all orders of tied items (McSherry and Najork, 2008), but aucpr takes a tie
// as one threshold. Ranking.java is the plain statement of the same sums.
#pragma once

#include "core/series.hpp"
#include "drivers/sorted_ranks.hpp"

namespace twin {

enum class Measure { ndcg, average_precision, precision, recall, reciprocal_rank, auc, aucpr };
enum class Convention { twinudf, xgboost, sklearn, trec, spark };

constexpr double largest_label = 1e38f;

TWIN_INLINE bool follows_xgboost(Convention convention) {
  return convention == Convention::twinudf || convention == Convention::xgboost;
}

/// The measures that have a cutoff.
struct RankingMetric {
  static constexpr bool has_classes = false;
  /// Beyond this, a list's sum of 2^label could overflow.
  static constexpr double largest_exponent = 900;

  RankingMetric(Measure measure, Convention convention, int64_t k)
      : measure(measure),
        convention(convention),
        cutoff(static_cast<int32_t>(k ? std::min(k, max_size) : max_size)),
        k(k),
        labels{0, largest_label, convention == Convention::trec} {
    const bool graded = measure == Measure::ndcg;
    if (graded && is_xgboost_or_spark()) labels.largest = largest_exponent;
    if (convention == Convention::trec || (convention == Convention::sklearn && !graded)) {
      labels.smallest = -largest_label;
    }
  }

  TWIN_INLINE bool needs_ideal() const { return measure == Measure::ndcg; }

  TWIN_INLINE bool needs_relevant_counts() const {
    return measure == Measure::average_precision || measure == Measure::reciprocal_rank;
  }

  TWIN_INLINE double term(RankCounts at, double label) const {
    const int32_t shown = at.tied < cutoff - at.above ? at.tied : cutoff - at.above;
    switch (measure) {
      case Measure::ndcg:
        return gain(label) * series::discounts(at.above, shown) / at.tied;
      case Measure::average_precision:
        return mean_precision(at, shown);
      case Measure::reciprocal_rank:
        return at.relevant_above ? 0 : first_hit(at, shown) / at.relevant_tied;
      default:
        return static_cast<double>(shown) / at.tied;
    }
  }

  TWIN_INLINE double ideal_term(int32_t above, int32_t count, double label) const {
    return gain(label) * series::discounts(above, count < cutoff - above ? count : cutoff - above);
  }

  TWIN_INLINE Outcome<double> finish(ItemCounts list, double sum, double ideal) const {
    if ((labels.unjudged_ok && !list.judged) ||
        (convention == Convention::twinudf && !list.relevant)) {
      return {Verdict::null, NAN};  // twinudf.metrics reads no bitmap
    }
    double divisor = list.relevant;
    if (measure == Measure::ndcg) divisor = ideal;
    if (measure == Measure::reciprocal_rank) divisor = 1;
    if (measure == Measure::average_precision && is_xgboost_or_spark()) {
      divisor = fmin(list.relevant, static_cast<double>(cutoff));
    }
    if (measure == Measure::precision) {
      const bool by_size = !k || (follows_xgboost(convention) && list.retrieved < k);
      divisor = static_cast<double>(by_size ? list.retrieved : k);
    }
    if (divisor > 0) return {Verdict::value, fmin(sum / divisor, 1.0)};
    const bool perfect = measure == Measure::ndcg || measure == Measure::average_precision;
    return {Verdict::value, perfect && convention == Convention::xgboost ? 1.0 : 0.0};
  }

  Measure measure;
  Convention convention;
  int32_t cutoff;
  int64_t k;
  LabelRules labels;

 private:
  TWIN_INLINE bool is_xgboost_or_spark() const {
    return follows_xgboost(convention) || convention == Convention::spark;
  }

  TWIN_INLINE double gain(double label) const {
    if (!is_xgboost_or_spark()) return label;
    const int whole = static_cast<int>(fmin(fmax(label, 0.0), 30.0));
    return whole == label ? (1 << whole) - 1 : series::exp2m1(label);
  }

  /// The precision at this item, over the places in its tie; those not shown count as 0.
  TWIN_INLINE static double mean_precision(RankCounts at, int32_t shown) {
    if (at.tied == 1) return (at.relevant_above + 1.0) / (at.above + 1.0);
    // Each tied item that comes first is relevant with this chance.
    const double chance = (at.relevant_tied - 1.0) / (at.tied - 1.0);
    const double excess = at.relevant_above + 1.0 - chance * (at.above + 1.0);
    return (chance * shown + excess * series::reciprocals(at.above, shown)) / at.tied;
  }

  /// The mean reciprocal rank of the first relevant item of a tie.
  TWIN_COLD static double first_hit(RankCounts at, int32_t shown) {
    if (at.relevant_tied == 1) return series::reciprocals(at.above, shown) / at.tied;
    double sum = 0, none_yet = 1;
    for (int32_t place = 0; place < shown && none_yet > 1e-18; ++place) {
      const double hit = at.relevant_tied / (at.tied - place);
      sum += none_yet * hit / (at.above + place + 1.0);
      none_yet *= 1 - hit;
    }
    return sum;
  }
};

/// The area under the ROC curve, or under the precision-recall curve.
struct CurveArea {
  static constexpr bool has_classes = true;
  static constexpr int32_t cutoff = static_cast<int32_t>(max_size);

  CurveArea(Measure measure, Convention convention)
      : is_roc(measure == Measure::auc),
        convention(convention),
        labels{-largest_label, largest_label, convention == Convention::trec} {
    if (follows_xgboost(convention)) labels.smallest = 0, labels.shares = true;
    if (convention == Convention::spark) labels.floor = 0.5;
    labels.any_two = is_roc && convention == Convention::sklearn;
  }

  TWIN_INLINE bool needs_ideal() const { return false; }
  TWIN_INLINE bool needs_relevant_counts() const { return true; }
  TWIN_INLINE double ideal_term(int32_t, int32_t, double) const { return 0; }

  /// For the ROC curve, the irrelevant items that beat this one, with a tie as half.
  TWIN_INLINE double term(RankCounts at, double) const {
    return is_roc ? at.above - at.relevant_above + 0.5 * (at.tied - at.relevant_tied)
                  : curve_height(at);
  }

  TWIN_INLINE Outcome<double> finish(ItemCounts list, double sum, double) const {
    const double relevant = list.relevant, irrelevant = list.size - relevant;
    if (!(relevant > 0 && irrelevant > 0)) return {Verdict::null, NAN};
    double divisor = relevant;
    if (is_roc) {  // the items that were not retrieved tie for the last place
      const double irrelevant_retrieved = list.retrieved - list.found;
      divisor = relevant * irrelevant;
      sum = divisor - sum - (relevant - list.found) * (irrelevant + irrelevant_retrieved) / 2;
    }
    return {Verdict::value, fmin(fmax(sum / divisor, 0.0), 1.0)};
  }

  bool is_roc;
  Convention convention;
  LabelRules labels;

 private:
  /// The mean height of the precision-recall curve along this item's tie. metrics/curves.py has
  /// it for weighted rows.
  TWIN_INLINE double curve_height(RankCounts at) const {
    const double above = at.above, hits = at.relevant_above;
    const double after = (hits + at.relevant_tied) / (above + at.tied);
    if (at.above && convention == Convention::spark) return (hits / above + after) / 2;
    if (!at.above || !follows_xgboost(convention)) return after;
    // False positives grow in step with true ones (Keilwagen, Grosse and Grau, 2014).
    const double share = at.relevant_tied / at.tied;
    return share + (hits - above * share) * log1p(at.tied / above) / at.tied;
  }
};

template <Measure Which, class Device>
twin_column ranking(Device& device) {
  constexpr bool is_area = Which == Measure::auc || Which == Measure::aucpr;
  const int64_t convention = device.option(!is_area, 0), k = is_area ? 0 : device.option(0, 0);
  require(convention >= 0 && convention < 5 && k >= 0, "the convention or k is out of range");
  if constexpr (is_area) {
    return rank_lists(device, CurveArea(Which, Convention(convention)));
  } else {
    return rank_lists(device, RankingMetric(Which, Convention(convention), k));
  }
}

}  // namespace twin
