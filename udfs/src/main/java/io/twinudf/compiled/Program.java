package io.twinudf.compiled;

import java.io.Serializable;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.WeakHashMap;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.util.LongAccumulator;

/**
 * A compiled UDF in a plan. Its code is broadcast, so an executor receives and loads it once
 * however many tasks it runs.
 */
public final class Program implements Serializable {
  private static final long serialVersionUID = 1;
  private static final Map<byte[][], Code> LOADED = new WeakHashMap<>();

  private final Broadcast<byte[][]> parts;
  private final LongAccumulator[] handedOver;
  private final transient List<String> causes;
  private transient Code code;

  /**
   * @param handedOver for each of the causes, the rows that it has sent to Python
   */
  public Program(Broadcast<byte[][]> parts, List<String> causes, LongAccumulator[] handedOver) {
    this.parts = parts;
    this.causes = causes;
    this.handedOver = handedOver;
  }

  public Code code() {
    if (code == null) {
      byte[][] value = parts.value();
      synchronized (LOADED) {
        code = LOADED.computeIfAbsent(value, Code::new);
      }
    }
    return code;
  }

  public void count(int cause) {
    handedOver[cause].add(1L);
  }

  /** On the driver: the rows that all queries have handed over so far, by cause. */
  public Map<String, Long> counts() {
    Map<String, Long> counts = new LinkedHashMap<>();
    for (int cause = 0; cause < handedOver.length; cause++) {
      if (handedOver[cause].sum() > 0) {
        counts.put(causes.get(cause), handedOver[cause].sum());
      }
    }
    return counts;
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof Program that && that.parts.id() == parts.id();
  }

  @Override
  public int hashCode() {
    return Long.hashCode(parts.id());
  }
}
