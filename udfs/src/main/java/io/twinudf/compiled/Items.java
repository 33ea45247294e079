package io.twinudf.compiled;

/** A list or a tuple, of boxed values. */
public final class Items {
  final boolean tuple;
  Object[] values;
  int count;

  Items(Object[] values, int count, boolean tuple) {
    this.values = values;
    this.count = count;
    this.tuple = tuple;
  }
}
