package io.twinudf.udf;

import io.twinudf.catalyst.Calls;
import io.twinudf.catalyst.Reflection;
import io.twinudf.catalyst.Settings;
import io.twinudf.report.Obstacle;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.api.python.PythonEvalType;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.PythonUDAF;
import org.apache.spark.sql.catalyst.plans.logical.Aggregate;
import org.apache.spark.sql.catalyst.plans.logical.BaseEvalPython;
import org.apache.spark.sql.catalyst.plans.logical.BaseEvalPythonUDTF;
import org.apache.spark.sql.catalyst.plans.logical.FlatMapGroupsInPandas;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.MapInPandas;
import org.apache.spark.sql.catalyst.plans.logical.Window;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.types.AtomicType;

/** One of Spark's operators that call Python functions, and how to plan it with their twins. */
abstract class PythonOperator {
  private final LogicalPlan plan;
  private final List<Chain> chains;

  PythonOperator(LogicalPlan plan, List<Chain> chains) {
    this.plan = plan;
    this.chains = chains;
  }

  /** Empty for any other operator, and for one whose kind of function is never compiled. */
  static Optional<PythonOperator> of(LogicalPlan plan) {
    if (plan instanceof BaseEvalPython) {
      return Optional.of(new RowOperator(plan));
    }
    if (plan instanceof BaseEvalPythonUDTF) {
      return Optional.of(new TableOperator(plan));
    }
    if (plan instanceof MapInPandas || plan instanceof FlatMapGroupsInPandas) {
      return Optional.of(new FrameOperator(plan));
    }
    if (plan instanceof Aggregate && !aggregatesIn(plan).isEmpty()) {
      return Optional.of(new AggregateOperator(plan));
    }
    if (plan instanceof Window && !aggregatesIn(plan).isEmpty()) {
      return Optional.of(new WindowOperator(plan));
    }
    return Optional.empty();
  }

  static List<PythonUDAF> aggregatesIn(LogicalPlan plan) {
    return Calls.found(
        PythonUDAF.class, Reflection.fromScala(Reflection.call(plan, "expressions")));
  }

  final LogicalPlan plan() {
    return plan;
  }

  final List<Chain> chains() {
    return chains;
  }

  final LogicalPlan child() {
    return Reflection.<LogicalPlan>children(plan).get(0);
  }

  /**
   * @param verdicts one for each chain, of which some have a program
   */
  abstract SparkPlan planned(Planning planning, List<Verdict> verdicts);

  /** Whether one of its calls can be compiled while another stays Python. */
  boolean isDivisible() {
    return false;
  }

  /** What keeps all of its calls in Python, whatever their code. */
  Optional<Obstacle> obstacle() {
    return Optional.empty();
  }

  /** What the compiler must know of a call besides its types: see service/forms/call.py. */
  Map<String, Object> facts(int call) {
    return Map.of();
  }

  /** Why it runs no kernel even in a session that has a GPU, or empty. */
  String whyOnTheCpu() {
    return mayStop() ? "a limit may end its task before the end of a batch" : "";
  }

  /** Whether the plugin's own version of it passes groups to Python in columns, and not by rows. */
  boolean isGroupedByThePlugin() {
    return false;
  }

  /** The later calls to which a worker passes one of this call's lists, dicts or Series. */
  List<Integer> sharersOf(int call) {
    List<Integer> sharers = new ArrayList<>();
    boolean areSeries =
        chains.get(call).last().evalType() == PythonEvalType.SQL_SCALAR_PANDAS_UDF();
    for (Expression argument : chains.get(call).arguments()) {
      for (int later = call + 1; later < chains.size(); later++) {
        if ((areSeries || !(argument.dataType() instanceof AtomicType))
            && chains.get(later).arguments().stream().anyMatch(argument::semanticEquals)) {
          sharers.add(later);
        }
      }
    }
    return sharers;
  }

  /** Whether Spark's own aggregates take the place of the twins. */
  boolean isLeftToSpark(List<Verdict> verdicts, Options options) {
    return false;
  }

  final boolean mayStop() {
    return LimitAnalysis.mayStop(plan);
  }

  final boolean isForTheGpu() {
    return Settings.usesGpuTwins()
        && Settings.isOn("spark.rapids.sql.expression.ScalaUDF")
        && whyOnTheCpu().isEmpty();
  }

  final Question question(int call) {
    return new Question(chains.get(call), facts(call), isForTheGpu(), !sharersOf(call).isEmpty());
  }
}
