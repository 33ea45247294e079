package io.twinudf.functions.ranking;

import io.twinudf.Twin;
import java.util.List;
import org.apache.spark.sql.catalyst.util.ArrayData;

/**
 * Each ranking metric, as its mean over all orders of tied items. For aucpr a tie is one threshold.
 *
 * @param kernel the function's name
 * @param k the cutoff, or 0 for the whole list
 */
public record Ranking(String kernel, Convention convention, long k)
    implements Twin.Binary<ArrayData, ArrayData, Double> {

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
    RankedList list = new RankedList(new LabelRules(kernel, convention), scores, labels);
    double relevant = list.relevant;
    double irrelevant = scores.numElements() - relevant;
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
    switch (kernel) {
      case "ndcg", "average_precision" -> {
        double shown = convention.isXgboostOrSpark() ? Math.min(relevant, cutoff) : relevant;
        divisor = kernel.equals("ndcg") ? list.idealGain(cutoff) : shown;
        ifNoneRelevant = convention == Convention.XGBOOST ? 1 : 0;
      }
      case "precision_at_k" ->
          divisor = k == 0 || convention.followsXgboost() ? Math.min(list.size(), cutoff) : k;
      case "reciprocal_rank" -> divisor = 1;
      case "auc" -> {
        // The items that were not retrieved tie for the last place.
        sum += (relevant - list.found) * (irrelevant - (list.size() - list.found)) / 2;
        divisor = relevant * irrelevant;
      }
      default -> {}
    }
    return divisor > 0 ? Math.min(Math.max(sum / divisor, 0), 1) : ifNoneRelevant;
  }

  private double share(Tie tie, double irrelevant) {
    return switch (kernel) {
      case "ndcg" -> tie.discountedGain();
      case "average_precision" -> tie.precisions();
      case "reciprocal_rank" -> tie.hitsAbove() > 0 ? 0 : tie.reciprocalRank();
      case "auc" -> tie.pairsWon(irrelevant);
      case "aucpr" -> tie.hits() * tie.curveHeight(convention);
      default -> tie.hits() * tie.shown() / tie.size();
    };
  }
}
