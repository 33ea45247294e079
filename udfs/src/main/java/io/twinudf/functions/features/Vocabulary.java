package io.twinudf.functions.features;

import io.twinudf.Twin;
import java.util.Map;
import java.util.WeakHashMap;
import org.apache.spark.broadcast.Broadcast;

/**
 * Categorify's id of a string or a long: {@code first} plus its place among the keys, or {@code
 * first - 1} if it is none of them. It equals only itself, which spares comparing the keys.
 */
public final class Vocabulary implements Twin.Unary<Object, Long> {
  private static final long serialVersionUID = 1;

  /** An executor hashes a vocabulary once, however many tasks it runs. */
  private static final Map<byte[], long[]> SLOTS = new WeakHashMap<>();

  private final Broadcast<byte[]> keys;
  private final long first;
  private transient KeyIndex index;

  /**
   * @param keys distinct, and packed as {@link KeyIndex} describes
   */
  public Vocabulary(Broadcast<byte[]> keys, long first) {
    this.keys = keys;
    this.first = first;
  }

  @Override
  public Long apply(Object value) {
    KeyIndex known = index;
    if (known == null) {
      byte[] packed = keys.value();
      synchronized (SLOTS) {
        index = known = new KeyIndex(packed, SLOTS.computeIfAbsent(packed, KeyIndex::slotsOf));
      }
    }
    return first + known.find(value);
  }

  @Override
  public String kernel() {
    return "vocabulary_id";
  }

  @Override
  public long[] kernelOptions() {
    return new long[] {KeyIndex.count(keys.value()), first, KeyIndex.SEED};
  }

  @Override
  public byte[] kernelTable() {
    return keys.value();
  }

  @Override
  public String toString() {
    return "vocabulary " + keys.id();
  }
}
