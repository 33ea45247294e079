package io.twinudf.udf;

import io.twinudf.catalyst.Reflection;
import io.twinudf.report.Obstacle;
import java.util.Arrays;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.physical.AllTuples$;
import org.apache.spark.sql.catalyst.plans.physical.ClusteredDistribution;
import org.apache.spark.sql.catalyst.plans.physical.Distribution;
import org.apache.spark.sql.catalyst.plans.physical.HashPartitioning;
import org.apache.spark.sql.catalyst.plans.physical.Partitioning;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.adaptive.LogicalQueryStage;
import org.apache.spark.sql.execution.adaptive.ShuffleQueryStageExec;

/**
 * What a shuffle shows of the groups in it. Adaptive execution plans a query again after each
 * shuffle, and so before any group has been worked on.
 */
public final class GroupSizes {
  /** From about here on, a group's rows cost Python far more than its call does. */
  public static final long MANY_ROWS = 250_000;

  static final Obstacle FEW_AND_LARGE =
      new Obstacle("A query had only a few large groups, on which Python is as fast.", "");

  static final Obstacle UNKNOWN =
      new Obstacle(
          "Its rows would leave the GPU, which is slower than the plugin's Python operator on large groups, and only adaptive execution can tell their sizes.",
          "Set spark.sql.adaptive.enabled=true.");

  private GroupSizes() {}

  /**
   * Keys are spread by their hashes, so a partition is empty only if there are at most a few times
   * as many groups as partitions.
   *
   * @param python Spark's operator over that input
   */
  static boolean areFewAndLarge(LogicalPlan input, SparkPlan python) {
    if (input instanceof Project) {
      return areFewAndLarge(((Project) input).child(), python);
    }
    SparkPlan below =
        input instanceof LogicalQueryStage ? ((LogicalQueryStage) input).physicalPlan() : null;
    if (!(below instanceof ShuffleQueryStageExec)) {
      return false;
    }
    ShuffleQueryStageExec stage = (ShuffleQueryStageExec) below;
    Distribution wanted = GroupedInput.distributionOf(python);
    if (!stage.isMaterialized()
        || stage.mapStats().isEmpty()
        || stage.getRuntimeStatistics().rowCount().isEmpty()
        || !isByAllKeys(stage.outputPartitioning(), wanted)) {
      return false;
    }
    var bytes = Arrays.stream(stage.mapStats().get().bytesByPartitionId()).summaryStatistics();
    double rows = stage.getRuntimeStatistics().rowCount().get().doubleValue();
    boolean areFew = bytes.getMin() == 0 || wanted == AllTuples$.MODULE$;
    return areFew && rows * bytes.getMax() / bytes.getSum() >= MANY_ROWS;
  }

  /** Spark is content with a shuffle by some of them, in which a partition may hold any number. */
  private static boolean isByAllKeys(Partitioning given, Distribution wanted) {
    if (!(given instanceof HashPartitioning && wanted instanceof ClusteredDistribution)) {
      return wanted == AllTuples$.MODULE$ && given.satisfies(wanted);
    }
    List<Expression> hashed = Reflection.fromScala(Reflection.call(given, "expressions"));
    List<Expression> keys = Reflection.fromScala(Reflection.call(wanted, "clustering"));
    return given.satisfies(wanted)
        && keys.stream().allMatch(key -> Planning.indexOf(key, hashed) >= 0);
  }
}
