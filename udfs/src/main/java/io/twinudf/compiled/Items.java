package io.twinudf.compiled;

/** A list, or the parts of an object. Each element is so many words and so many references. */
public final class Items {
  long[] words;
  Object[] references;
  int count;
  int room;
}
