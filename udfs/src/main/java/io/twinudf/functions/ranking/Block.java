package io.twinudf.functions.ranking;

import java.util.Arrays;
import org.apache.spark.sql.catalyst.expressions.UnsafeArrayData;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.catalyst.util.ArrayData;

/**
 * Some rows of one group, as primitive arrays. NaN stands for a null score or label.
 *
 * <p>With a cutoff of k, a row that scores under the block's k best is outside the group's first k
 * too. It then matters only as a relevant row that was not retrieved, or as the one row that shows
 * the group to have been judged. The others are dropped.
 */
final class Block {
  /** A row that holds only the group's id. */
  final UnsafeRow id;

  /** The weight of all its rows, or NaN if they differ or one is invalid. */
  double weight;

  int size;
  private double[] scores = new double[8];
  private double[] labels = new double[8];

  /** The k best scores so far, in ascending order. Null if there is no cutoff. */
  private final double[] best;

  /** The first of those, where it costs no further cache miss. */
  private double threshold = Double.NEGATIVE_INFINITY;

  private boolean judged;

  /** A cutoff of 0 keeps every row. */
  Block(UnsafeRow id, double weight, int cutoff) {
    this.id = id;
    this.weight = weight;
    best = cutoff == 0 ? null : new double[cutoff];
    if (best != null) {
      Arrays.fill(best, Double.NEGATIVE_INFINITY);
    }
  }

  void addWeight(double other) {
    weight = weight == other ? weight : Double.NaN;
  }

  /** Returns whether it kept the row. */
  boolean add(double score, double label) {
    if (best != null && score > threshold) {
      int place = 0;
      for (; place + 1 < best.length && best[place + 1] < score; place++) {
        best[place] = best[place + 1];
      }
      best[place] = score;
      threshold = best[0];
    }
    return keepIfNeeded(score, label);
  }

  private boolean keepIfNeeded(double score, double label) {
    boolean ranks = best == null || score >= threshold;
    if (!ranks && !(label > 0) && (judged || Double.isNaN(label))) {
      return false;
    }
    if (size == scores.length) {
      scores = Arrays.copyOf(scores, 2 * size);
      labels = Arrays.copyOf(labels, 2 * size);
    }
    judged |= !Double.isNaN(label);
    scores[size] = ranks ? score : Double.NaN;
    labels[size++] = label;
    return true;
  }

  /** Takes what {@link #packed} gave. */
  void addAll(ArrayData packed) {
    int count = packed.numElements() / 2;
    for (int i = 0; i < count; i++) {
      add(packed.getDouble(i), packed.getDouble(count + i));
    }
  }

  /** The scores, and then the labels, less the rows that later ones have made needless. */
  ArrayData packed() {
    int count = size;
    size = 0;
    judged = false;
    for (int i = 0; i < count; i++) {
      keepIfNeeded(scores[i], labels[i]);
    }
    double[] both = Arrays.copyOf(scores, 2 * size);
    System.arraycopy(labels, 0, both, size, size);
    return UnsafeArrayData.fromPrimitiveArray(both);
  }

  Double evaluate(Ranking metric) {
    return metric.of(Arrays.copyOf(scores, size), Arrays.copyOf(labels, size));
  }
}
