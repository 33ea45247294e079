package io.twinudf.functions.builtin;

import io.twinudf.Twin;
import org.apache.spark.unsafe.types.UTF8String;

/** Only the lowest byte counts. */
public record Chr() implements Twin.Unary<Long, UTF8String> {
  @Override
  public UTF8String apply(Long code) {
    return UTF8String.fromString(code < 0 ? "" : Character.toString((int) (code & 0xFF)));
  }
}
