package io.twinudf.udf;

import io.twinudf.catalyst.Reflection;
import org.apache.spark.Dependency;
import org.apache.spark.Partition;
import org.apache.spark.rdd.ParallelCollectionPartition;
import org.apache.spark.rdd.ParallelCollectionRDD;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.plans.logical.Generate;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.LogicalRDD;

/** A rough size of what an operator will read. What is unknown counts as large. */
public final class InputSize {
  /** About what a row takes in a Parquet file. */
  static final int ROW_BYTES = 16;

  private static final int EXPLODED = 100;

  private InputSize() {}

  public static double of(LogicalPlan plan) {
    double bytes = 0;
    boolean isProduct = plan instanceof Join && ((Join) plan).condition().isEmpty();
    for (LogicalPlan child : Reflection.<LogicalPlan>children(plan)) {
      bytes = isProduct && bytes > 0 ? bytes * of(child) / ROW_BYTES : bytes + of(child);
    }
    if (plan instanceof Generate) {
      bytes = Math.max(bytes, ROW_BYTES) * EXPLODED;
    } else if (Reflection.children(plan).isEmpty()) {
      bytes = plan.isStreaming() ? Double.MAX_VALUE : plan.stats().sizeInBytes().doubleValue();
      bytes = plan instanceof LogicalRDD ? Math.min(bytes, of(((LogicalRDD) plan).rdd())) : bytes;
    }
    var most = plan.maxRowsPerPartition();
    return most.isEmpty() ? bytes : Math.min(bytes, (long) most.get() * (double) ROW_BYTES);
  }

  /** PySpark's {@code createDataFrame} of a list makes an RDD of pickles, and gives it no size. */
  private static double of(RDD<?> rdd) {
    var parents = Reflection.<Dependency<?>>fromScala(Reflection.call(rdd, "dependencies"));
    if (!(rdd instanceof ParallelCollectionRDD)) {
      return parents.size() == 1 ? of(parents.get(0).rdd()) : Double.MAX_VALUE;
    }
    double bytes = 0;
    for (Partition partition : rdd.partitions()) {
      for (var items = ((ParallelCollectionPartition<?>) partition).iterator(); items.hasNext(); ) {
        Object batch = items.next();
        if (!(batch instanceof byte[])) {
          return Double.MAX_VALUE;
        }
        bytes += ((byte[]) batch).length;
      }
    }
    return bytes;
  }
}
