package io.twinudf.udf;

import io.twinudf.catalyst.Reflection;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.planning.ExtractEquiJoinKeys;
import org.apache.spark.sql.catalyst.plans.logical.Aggregate;
import org.apache.spark.sql.catalyst.plans.logical.BaseEvalPython;
import org.apache.spark.sql.catalyst.plans.logical.FlatMapGroupsInPandas;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.LocalLimit;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.RebalancePartitions;
import org.apache.spark.sql.catalyst.plans.logical.Repartition;
import org.apache.spark.sql.catalyst.plans.logical.RepartitionByExpression;
import org.apache.spark.sql.catalyst.plans.logical.Sort;
import org.apache.spark.sql.catalyst.plans.logical.Window;
import org.apache.spark.sql.catalyst.trees.TreeNodeTag;
import org.apache.spark.sql.internal.SQLConf;

/**
 * Finds the Python operators whose tasks a limit may end early. Python never reports the error of a
 * row that lies far past that point, so a compiled UDF may not work ahead there.
 */
final class LimitAnalysis {
  private static final TreeNodeTag<Boolean> TAG = new TreeNodeTag<>("twinudf.mayStopEarly");
  private static final List<Class<?>> READ_ALL =
      List.of(
          Aggregate.class,
          Sort.class,
          Window.class,
          FlatMapGroupsInPandas.class,
          RepartitionByExpression.class,
          RebalancePartitions.class);

  private LimitAnalysis() {}

  static void markBelow(LogicalPlan plan) {
    if (plan instanceof LocalLimit) {
      LocalLimit limit = (LocalLimit) plan;
      Object rows = limit.limitExpr();
      mark(limit.child(), rows instanceof Literal ? (int) ((Literal) rows).value() : 0);
    }
  }

  static boolean mayStop(LogicalPlan operator) {
    return operator.getTagValue(TAG).isDefined();
  }

  private static void mark(LogicalPlan plan, long limit) {
    boolean isCut =
        plan.maxRowsPerPartition().isDefined() && (long) plan.maxRowsPerPartition().get() <= limit;
    boolean readsAll =
        READ_ALL.stream().anyMatch(kind -> kind.isInstance(plan))
            || plan instanceof Repartition && ((Repartition) plan).shuffle();
    if (isCut) {
      return;
    }
    if (PythonOperator.of(plan).isPresent()) {
      if (plan instanceof BaseEvalPython
          && Reflection.children(plan).get(0) instanceof LocalLimit) {
        return;
      }
      plan.setTagValue(TAG, true);
    }
    if (readsAll) {
      return;
    }
    for (LogicalPlan child : Reflection.<LogicalPlan>children(plan)) {
      if (!(plan instanceof Join && isShuffled((Join) plan, child))) {
        mark(child, limit);
      }
    }
  }

  /** Whether this side is sure not to stream past a broadcast of the other. */
  private static boolean isShuffled(Join join, LogicalPlan side) {
    LogicalPlan other = side == join.left() ? join.right() : join.left();
    return join.hint().isEmpty()
        && ExtractEquiJoinKeys.unapply(join).isDefined()
        && other.stats().sizeInBytes().doubleValue() > SQLConf.get().autoBroadcastJoinThreshold();
  }
}
