package io.twinudf.functions.ranking;

import io.twinudf.functions.ranking.Ranking.Convention;
import java.util.Arrays;
import org.apache.spark.sql.catalyst.util.ArrayData;

/** Which labels a function takes under a convention, and what they mean. */
final class LabelRules {
  // The limits of native/functions/ranking.hpp.
  private static final double LARGEST_LABEL = 1e38f;
  private static final double LARGEST_EXPONENT = 900;

  final String kernel;
  final Convention convention;

  LabelRules(String kernel, Convention convention) {
    this.kernel = kernel;
    this.convention = convention;
  }

  /** Checks the labels, and gives NaN for NULL. */
  double[] read(ArrayData labels) {
    double smallest = takesNegative() ? -LARGEST_LABEL : 0;
    double largest = isExponential() ? LARGEST_EXPONENT : LARGEST_LABEL;
    double[] values = new double[labels.numElements()];
    for (int i = 0; i < values.length; i++) {
      values[i] = labels.isNullAt(i) ? Double.NaN : labels.getDouble(i);
      boolean inRange = values[i] >= smallest && values[i] <= largest;
      if (labels.isNullAt(i) ? convention != Convention.TREC : !inRange) {
        throw new IllegalArgumentException(
            String.format(
                "%s: under this convention a label must be from %.3g to %.3g. Only trec takes NULL.",
                kernel, smallest, largest));
      }
    }
    return values;
  }

  /** How relevant each of a list's labels is, from 0 to 1. */
  double[] relevance(double[] labels) {
    boolean shares = isArea() && convention.followsXgboost();
    double floor = floor(labels);
    double[] relevance = new double[labels.length];
    for (int i = 0; i < labels.length; i++) {
      relevance[i] = shares ? Math.min(labels[i], 1) : labels[i] > floor ? 1 : 0;
    }
    return relevance;
  }

  double gain(double label) {
    return isExponential() ? Math.expm1(label * Math.log(2)) : label;
  }

  /** The relevant labels are those above it. */
  private double floor(double[] labels) {
    if (kernel.equals("auc") && convention == Convention.SKLEARN) {
      // Adding 0 makes one zero of the two.
      double[] classes = Arrays.stream(labels).map(x -> x + 0.0).distinct().limit(3).toArray();
      return classes.length == 2 ? Math.min(classes[0], classes[1]) : 0;
    }
    return isArea() && convention == Convention.SPARK ? 0.5 : 0;
  }

  private boolean takesNegative() {
    switch (convention) {
      case TREC:
        return true;
      case SKLEARN:
        return !kernel.equals("ndcg");
      case SPARK:
        return isArea();
      default:
        return false;
    }
  }

  private boolean isArea() {
    return kernel.startsWith("auc");
  }

  private boolean isExponential() {
    return kernel.equals("ndcg") && convention.isXgboostOrSpark();
  }
}
