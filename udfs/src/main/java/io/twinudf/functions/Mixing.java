package io.twinudf.functions;

/** The step that hashes are made of. */
public final class Mixing {
  private Mixing() {}

  /** SplitMix64's finalizer. */
  public static long mixed(long z) {
    z = (z ^ z >>> 30) * 0xBF58476D1CE4E5B9L;
    z = (z ^ z >>> 27) * 0x94D049BB133111EBL;
    return z ^ z >>> 31;
  }
}
