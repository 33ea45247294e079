package io.twinudf.functions.builtin;

import io.twinudf.Twin;

/** Adding zero drops the sign of a zero, as in Spark. */
public record Atan2() implements Twin.Binary<Double, Double, Double> {
  @Override
  public Double apply(Double y, Double x) {
    return StrictMath.atan2(y + 0.0, x + 0.0);
  }
}
