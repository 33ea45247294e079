package io.twinudf.udf;

import static java.util.stream.Collectors.toList;

import io.twinudf.catalyst.Reflection;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.Range;
import org.apache.spark.sql.catalyst.plans.logical.Repartition;
import org.apache.spark.sql.catalyst.plans.logical.RepartitionByExpression;
import org.apache.spark.sql.catalyst.plans.logical.Sort;
import org.apache.spark.sql.catalyst.plans.logical.Window;
import org.apache.spark.sql.catalyst.plans.physical.Distribution;
import org.apache.spark.sql.execution.SortExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.adaptive.LogicalQueryStage;
import org.apache.spark.sql.execution.exchange.ENSURE_REQUIREMENTS$;
import org.apache.spark.sql.execution.exchange.ShuffleExchangeExec;
import org.apache.spark.sql.internal.SQLConf;
import scala.Option;

/** How the rows of a function of groups reach it. */
final class GroupedInput {
  private GroupedInput() {}

  /** What one of Spark's Python operators asks of its input. */
  static Distribution distributionOf(SparkPlan python) {
    Object wanted = Reflection.call(python, "requiredChildDistribution");
    return Reflection.<Distribution>fromScala(wanted).get(0);
  }

  /** Why groups of that input by those keys stay on the CPU, or empty. */
  static String whyOnTheCpu(LogicalPlan input, List<Expression> keys) {
    if (keys.isEmpty()) {
      return "it has only one group";
    }
    return isSorted(input) ? "the GPU may change the order of its sorted rows" : "";
  }

  private static boolean isSorted(LogicalPlan plan) {
    if (plan instanceof LogicalQueryStage) {
      return isSorted(((LogicalQueryStage) plan).logicalPlan());
    }
    List<LogicalPlan> children = Reflection.children(plan);
    if (children.isEmpty()) { // such as a cached table
      return !(plan instanceof Range)
          && !Reflection.fromScala(Reflection.call(plan, "outputOrdering")).isEmpty();
    }
    return plan instanceof Sort
        || plan instanceof Window
        || children.stream().anyMatch(GroupedInput::isSorted);
  }

  /**
   * The input, shuffled and sorted as Spark's operator would have it, for a plan that works on each
   * row alone. Only the layout of its output depends on that.
   */
  static SparkPlan of(Planning planning, SparkPlan python) {
    List<Attribute> columns = Reflection.output(planning.input); // a key may stand there twice
    SparkPlan rows =
        Planning.project(columns.stream().distinct().collect(toList()), planning.input);
    Distribution wanted = distributionOf(python);
    if (!isRepartitioned(planning.operator.child(), wanted)) {
      Object[] fields = {
        wanted.createPartitioning(SQLConf.get().numShufflePartitions()),
        rows,
        ENSURE_REQUIREMENTS$.MODULE$,
        Option.empty(),
        false // since Spark 4.3
      };
      rows = Reflection.constructWithFirst(ShuffleExchangeExec.class, fields);
    }
    Object order = Reflection.fromScala(Reflection.call(python, "requiredChildOrdering")).get(0);
    return Reflection.construct(SortExec.class, order, false, rows, 0);
  }

  /** Whether the job itself has asked for partitions that will do. */
  private static boolean isRepartitioned(LogicalPlan plan, Distribution wanted) {
    if (plan instanceof LogicalQueryStage) {
      return isRepartitioned(((LogicalQueryStage) plan).logicalPlan(), wanted);
    }
    if (plan instanceof Project || plan instanceof Filter) {
      return isRepartitioned(Reflection.<LogicalPlan>children(plan).get(0), wanted);
    }
    if (plan instanceof Repartition) {
      return ((Repartition) plan).numPartitions() == 1;
    }
    return plan instanceof RepartitionByExpression
        && ((RepartitionByExpression) plan).partitioning().satisfies(wanted);
  }
}
