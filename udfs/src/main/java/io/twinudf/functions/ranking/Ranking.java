package io.twinudf.functions.ranking;

import io.twinudf.Twin;
import io.twinudf.Value;
import java.util.List;
import org.apache.spark.sql.catalyst.util.ArrayData;

/**
 * Each ranking metric, as its mean over all orders of tied items. For aucpr a tie is one threshold.
 */
public final class Ranking extends Value implements Twin.Binary<ArrayData, ArrayData, Double> {
  /** The function's name, or hit_rate, which only {@link GroupMetrics} asks for. */
  private final String kernel;

  private final Convention convention;

  /** The cutoff, or 0 for the whole list. */
  private final long k;

  Ranking(String kernel, Convention convention, long k) {
    this.kernel = kernel;
    this.convention = convention;
    this.k = k;
  }

  @Override
  public String kernel() {
    return kernel;
  }

  /** In the order of the catalogue's choices. */
  public enum Convention {
    TWINUDF,
    XGBOOST,
    SKLEARN,
    TREC,
    SPARK;

    boolean followsXgboost() {
      return this == TWINUDF || this == XGBOOST;
    }

    boolean isXgboostOrSpark() {
      return followsXgboost() || this == SPARK;
    }
  }

  public Ranking(String kernel) {
    this(kernel, Convention.TWINUDF, 0);
  }

  @Override
  public Twin withOptions(List<Long> values) {
    int last = values.size() - 1; // an area has no k
    return new Ranking(
        kernel, Convention.values()[values.get(last).intValue()], last > 0 ? values.get(0) : 0);
  }

  @Override
  public Double apply(ArrayData scores, ArrayData labels) {
    double[] values = new double[scores.numElements()];
    if (values.length != labels.numElements()) {
      throw new IllegalArgumentException(
          String.format(
              "%s: scores and labels must have the same length, got %d and %d.",
              kernel, values.length, labels.numElements()));
    }
    double[] grades = new LabelRules(kernel, convention).read(labels);
    for (int i = 0; i < values.length; i++) {
      values[i] = scores.isNullAt(i) ? Double.NaN : scores.getDouble(i);
      if (Double.isNaN(values[i]) && !scores.isNullAt(i)) {
        throw new IllegalArgumentException(kernel + ": a score must not be NaN.");
      }
    }
    return of(values, grades);
  }

  /** Of a valid list, in which NaN stands for null. It overwrites the labels. */
  Double of(double[] scores, double[] labels) {
    RankedList list = new RankedList(new LabelRules(kernel, convention), scores, labels);
    double relevant = list.relevant;
    double irrelevant = scores.length - relevant;
    if (convention == Convention.TREC && !list.judged
        || kernel.startsWith("auc") && relevant * irrelevant == 0
        || convention == Convention.TWINUDF && relevant == 0) {
      return null;
    }
    long cutoff = k == 0 ? Long.MAX_VALUE : k;
    double sum = 0;
    for (Tie tie : list.tiesWithin(cutoff)) {
      sum += share(tie, irrelevant);
    }

    double divisor = relevant;
    double ifNoneRelevant = 0;
    if (kernel.equals("ndcg") || kernel.equals("average_precision")) {
      double shown = convention.isXgboostOrSpark() ? Math.min(relevant, cutoff) : relevant;
      divisor = kernel.equals("ndcg") ? list.idealGain(cutoff) : shown;
      ifNoneRelevant = convention == Convention.XGBOOST ? 1 : 0;
    } else if (kernel.equals("precision_at_k")) {
      divisor = k == 0 || convention.followsXgboost() ? Math.min(list.size(), cutoff) : k;
    } else if (kernel.equals("reciprocal_rank") || kernel.equals("hit_rate")) {
      divisor = 1;
    } else if (kernel.equals("auc")) {
      // The items that were not retrieved tie for the last place.
      sum += (relevant - list.found) * (irrelevant - (list.size() - list.found)) / 2;
      divisor = relevant * irrelevant;
    }
    return divisor > 0 ? Math.min(Math.max(sum / divisor, 0), 1) : ifNoneRelevant;
  }

  private double share(Tie tie, double irrelevant) {
    switch (kernel) {
      case "ndcg":
        return tie.discountedGain();
      case "average_precision":
        return tie.precisions();
      case "reciprocal_rank":
        return tie.hitsAbove > 0 ? 0 : tie.reciprocalRank();
      case "hit_rate":
        return tie.hitsAbove > 0 ? 0 : tie.chanceOfAHit();
      case "auc":
        return tie.pairsWon(irrelevant);
      case "aucpr":
        return tie.hits * tie.curveHeight(convention);
      default:
        return tie.hits * tie.shown / tie.size;
    }
  }
}
