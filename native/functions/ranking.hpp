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

struct RankingMetric {
  /// Beyond this, a list's sum of 2^label could overflow.
  static constexpr double largest_exponent = 900;

  RankingMetric(Measure measure, Convention convention, int64_t k)
      : measure(measure),
        convention(convention),
        cutoff(static_cast<int32_t>(k ? std::min(k, max_size) : max_size)),
        k(k),
        unjudged_ok(convention == Convention::trec),
        largest_label(measure == Measure::ndcg && is_xgboost_or_spark() ? largest_exponent
                                                                        : 1e38f) {}

  template <class T>
  TWIN_INLINE bool takes(T label) const {
    return (label >= 0) & (label <= static_cast<T>(largest_label));
  }

  TWIN_INLINE bool needs_ideal() const { return measure == Measure::ndcg; }

  TWIN_INLINE bool needs_relevant_counts() const {
    return measure != Measure::ndcg && measure != Measure::precision && measure != Measure::recall;
  }

  TWIN_INLINE double term(Standing at, double label) const {
    const int32_t shown = at.tied < cutoff - at.above ? at.tied : cutoff - at.above;
    switch (measure) {
      case Measure::ndcg:
        return gain(label) * series::discounts(at.above, shown) / at.tied;
      case Measure::average_precision:
        return mean_precision(at, shown);
      case Measure::reciprocal_rank:
        return at.relevant_above ? 0 : first_hit(at, shown) / at.relevant_tied;
      case Measure::auc:  // the irrelevant items that beat this one, with a tie as half
        return at.above - at.relevant_above + 0.5 * (at.tied - at.relevant_tied);
      case Measure::aucpr:
        return curve_height(at);
      default:
        return static_cast<double>(shown) / at.tied;
    }
  }

  TWIN_INLINE double ideal_term(int32_t above, int32_t count, double label) const {
    return gain(label) * series::discounts(above, count < cutoff - above ? count : cutoff - above);
  }

  TWIN_INLINE Outcome<double> finish(Census list, double sum, double ideal) const {
    const double relevant = list.relevant, irrelevant = list.size - list.relevant;
    const bool is_area = measure == Measure::auc || measure == Measure::aucpr;
    if ((unjudged_ok && !list.judged) || (is_area && !(relevant && irrelevant)) ||
        (convention == Convention::twinudf && !relevant)) {
      return {Verdict::null, NAN};  // twinudf.metrics reads no bitmap
    }
    double divisor = relevant;
    if (measure == Measure::ndcg) divisor = ideal;
    if (measure == Measure::reciprocal_rank) divisor = 1;
    if (measure == Measure::average_precision && is_xgboost_or_spark()) {
      divisor = fmin(relevant, static_cast<double>(cutoff));
    }
    if (measure == Measure::precision) {
      const bool by_size = !k || (follows_xgboost() && list.retrieved < k);
      divisor = static_cast<double>(by_size ? list.retrieved : k);
    }
    if (measure == Measure::auc) {  // the items that were not retrieved tie for the last place
      const double irrelevant_retrieved = list.retrieved - list.found;
      divisor = relevant * irrelevant;
      sum = divisor - sum - (relevant - list.found) * (irrelevant + irrelevant_retrieved) / 2;
    }
    if (divisor > 0) return {Verdict::value, fmin(sum / divisor, 1.0)};
    const bool perfect = measure == Measure::ndcg || measure == Measure::average_precision;
    return {Verdict::value, perfect && convention == Convention::xgboost ? 1.0 : 0.0};
  }

  Measure measure;
  Convention convention;
  int32_t cutoff;
  int64_t k;
  bool unjudged_ok;
  double largest_label;

 private:
  TWIN_INLINE bool follows_xgboost() const {
    return convention == Convention::twinudf || convention == Convention::xgboost;
  }

  TWIN_INLINE bool is_xgboost_or_spark() const {
    return follows_xgboost() || convention == Convention::spark;
  }

  TWIN_INLINE double gain(double label) const {
    if (!is_xgboost_or_spark()) return label;
    const int whole = static_cast<int>(fmin(fmax(label, 0.0), 30.0));
    return whole == label ? (1 << whole) - 1 : series::exp2m1(label);
  }

  /// The precision at this item, over the places in its tie; those not shown count as 0.
  TWIN_INLINE static double mean_precision(Standing at, int32_t shown) {
    if (at.tied == 1) return (at.relevant_above + 1.0) / (at.above + 1.0);
    // Each tied item that comes first is relevant with this chance.
    const double chance = (at.relevant_tied - 1.0) / (at.tied - 1.0);
    const double excess = at.relevant_above + 1.0 - chance * (at.above + 1.0);
    return (chance * shown + excess * series::reciprocals(at.above, shown)) / at.tied;
  }

  /// The mean reciprocal rank of the first relevant item of a tie.
  TWIN_RARE static double first_hit(Standing at, int32_t shown) {
    if (at.relevant_tied == 1) return series::reciprocals(at.above, shown) / at.tied;
    double sum = 0, none_yet = 1;
    for (int32_t place = 0; place < shown && none_yet > 1e-18; ++place) {
      const double hit = static_cast<double>(at.relevant_tied) / (at.tied - place);
      sum += none_yet * hit / (at.above + place + 1.0);
      none_yet *= 1 - hit;
    }
    return sum;
  }

  /// The mean height of the precision-recall curve along this item's tie. metrics/curves.py has
  /// it for weighted rows.
  TWIN_INLINE double curve_height(Standing at) const {
    const double above = at.above, hits = at.relevant_above;
    const double after = (hits + at.relevant_tied) / (above + at.tied);
    if (!at.above || !is_xgboost_or_spark()) return after;
    if (convention == Convention::spark) return (hits / above + after) / 2;
    // False positives grow in step with true ones (Keilwagen, Grosse and Grau, 2014).
    const double share = static_cast<double>(at.relevant_tied) / at.tied;
    return share + (hits - above * share) * log1p(at.tied / above) / at.tied;
  }
};

template <Measure Which, class Device>
twin_column ranking(Device& device) {
  const bool is_area = Which == Measure::auc || Which == Measure::aucpr;
  const int64_t convention = device.option(!is_area, 0), k = is_area ? 0 : device.option(0, 0);
  require(convention >= 0 && convention < 5 && k >= 0, "the convention or k is out of range");
  return rank_lists(device, RankingMetric(Which, Convention(convention), k));
}

}  // namespace twin
