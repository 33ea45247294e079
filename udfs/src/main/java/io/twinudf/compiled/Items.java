package io.twinudf.compiled;

/** Boxed values: the items of a list or a tuple, or the parts of another object. */
public final class Items {
  static final byte LIST = 0, TUPLE = 1, HASHED = 2, RECORD = 3;

  final byte tag;
  Object[] values;
  int count;

  Items(Object[] values, int count, byte tag) {
    this.values = values;
    this.count = count;
    this.tag = tag;
  }
}
