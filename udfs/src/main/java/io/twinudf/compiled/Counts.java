package io.twinudf.compiled;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.spark.SparkContext;
import org.apache.spark.util.CollectionAccumulator;
import org.apache.spark.util.LongAccumulator;

/** A program's rows. Spark's page of a stage shows them too. */
public final class Counts implements Serializable {
  private static final long serialVersionUID = 1;

  /** Of all queries so far. */
  public static final class Totals {
    public static final Totals NONE = new Totals(0, 0, 0, Map.of(), "");

    private final long onCpu, onGpu, verified;
    private final Map<String, Long> handedOver;

    /** Why its kernel did not load on some executor, or empty. */
    private final String notLoaded;

    public Totals(
        long onCpu, long onGpu, long verified, Map<String, Long> handedOver, String notLoaded) {
      this.notLoaded = notLoaded;
      this.onCpu = onCpu;
      this.onGpu = onGpu;
      this.verified = verified;
      this.handedOver = handedOver;
    }

    public long onCpu() {
      return onCpu;
    }

    public long onGpu() {
      return onGpu;
    }

    public long verified() {
      return verified;
    }

    public Map<String, Long> handedOver() {
      return handedOver;
    }

    /** The rows handed over for all reasons together. */
    public long rowsHandedOver() {
      return handedOver.values().stream().mapToLong(rows -> rows).sum();
    }

    public Totals plus(Totals that) {
      Map<String, Long> both = new LinkedHashMap<>(handedOver);
      that.handedOver.forEach((cause, rows) -> both.merge(cause, rows, Long::sum));
      return new Totals(
          onCpu + that.onCpu,
          onGpu + that.onGpu,
          verified + that.verified,
          both,
          notLoaded.isEmpty() ? that.notLoaded : notLoaded);
    }
  }

  public final LongAccumulator onCpu, onGpu, verified;

  private final LongAccumulator[] handedOver;
  private final CollectionAccumulator<String> notLoaded;
  private final transient List<String> causes;

  public Counts(SparkContext context, String udf, String fallback, List<String> causes) {
    this.causes = new ArrayList<>(causes);
    this.causes.add("a group is so large that Python is as fast");
    onCpu = context.longAccumulator();
    onGpu = context.longAccumulator();
    verified = context.longAccumulator();
    notLoaded = context.collectionAccumulator();
    handedOver =
        this.causes.stream()
            .map(
                cause ->
                    context.longAccumulator(udf + ", rows handed to " + fallback + ": " + cause))
            .toArray(LongAccumulator[]::new);
  }

  /** The number of the one cause that no twin gives. */
  public int largeGroup() {
    return handedOver.length - 1;
  }

  public void handOver(int cause) {
    handedOver[cause].add(1L);
  }

  /** Its kernel did not. A task says so once. */
  public void didNotLoad(String why) {
    if (notLoaded.isZero()) {
      notLoaded.add(why);
    }
  }

  /** On the driver. */
  public Totals totals() {
    Map<String, Long> counts = new LinkedHashMap<>();
    for (int cause = 0; cause < handedOver.length; cause++) {
      if (handedOver[cause].sum() > 0) {
        counts.put(causes.get(cause), handedOver[cause].sum());
      }
    }
    String why = notLoaded.value().stream().findFirst().orElse("");
    return new Totals(onCpu.sum(), onGpu.sum(), verified.sum(), counts, why);
  }
}
