package io.twinudf.functions.ranking;

import java.util.Arrays;
import org.apache.spark.sql.catalyst.expressions.UnsafeArrayData;
import org.apache.spark.sql.catalyst.util.ArrayData;

/** Some rows of one group, as primitive arrays. NaN stands for a null score or label. */
final class Block {
  /** The weight of all its rows, or NaN if they differ or one is invalid. */
  double weight;

  int size;
  private double[] scores = new double[4];
  private double[] labels = new double[4];

  Block(double weight) {
    this.weight = weight;
  }

  void addWeight(double other) {
    weight = weight == other ? weight : Double.NaN;
  }

  void add(double score, double label) {
    if (size == scores.length) {
      scores = Arrays.copyOf(scores, 2 * size);
      labels = Arrays.copyOf(labels, 2 * size);
    }
    scores[size] = score;
    labels[size++] = label;
  }

  /** Takes what {@link #packed} gave. */
  void addAll(ArrayData packed) {
    int count = packed.numElements() / 2;
    for (int i = 0; i < count; i++) {
      add(packed.getDouble(i), packed.getDouble(count + i));
    }
  }

  /** The scores, and then the labels. */
  ArrayData packed() {
    double[] both = Arrays.copyOf(scores, 2 * size);
    System.arraycopy(labels, 0, both, size, size);
    return UnsafeArrayData.fromPrimitiveArray(both);
  }

  Double evaluate(Ranking metric) {
    return metric.of(Arrays.copyOf(scores, size), Arrays.copyOf(labels, size));
  }
}
