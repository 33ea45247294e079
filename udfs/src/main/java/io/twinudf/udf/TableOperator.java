package io.twinudf.udf;

import io.twinudf.catalyst.Calls;
import io.twinudf.catalyst.Reflection;
import io.twinudf.report.Obstacle;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Explode;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.PythonUDTF;
import org.apache.spark.sql.catalyst.plans.logical.ArrowEvalPythonUDTF;
import org.apache.spark.sql.catalyst.plans.logical.BaseEvalPythonUDTF;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.GenerateExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.types.ArrayType;
import scala.Option;

/** A table function. Its twins give an array of each input row's rows, which is then exploded. */
final class TableOperator extends PythonOperator {
  /** Of PythonUDTF's fields since Spark 4.0. */
  private static final int PARTITIONING = 8;

  TableOperator(LogicalPlan plan) {
    super(plan, List.of(chainOf(functionOf(plan))));
  }

  private static PythonUDTF functionOf(LogicalPlan plan) {
    return ((BaseEvalPythonUDTF) plan).udtf();
  }

  private static Chain chainOf(PythonUDTF table) {
    return Chain.standingFor(table, new ArrayType(table.elementSchema(), true), table.evalType());
  }

  @Override
  Optional<Obstacle> obstacle() {
    PythonUDTF table = functionOf(plan());
    boolean isPartitioned =
        table.productArity() > PARTITIONING
            && ((Option<?>) table.productElement(PARTITIONING)).isDefined();
    if (chains().get(0).arguments().stream().allMatch(Expression::foldable) && isArrow()) {
      return Optional.of(
          new Obstacle(
              "It takes no column, so it may make a whole table, which Arrow holds off the heap.",
              "Pass useArrow=False, or accept it in Python."));
    }
    return isPartitioned
        ? Optional.of(new Obstacle("It takes a table with PARTITION BY.", "Pass it columns."))
        : Optional.empty();
  }

  private boolean isArrow() {
    return plan() instanceof ArrowEvalPythonUDTF;
  }

  @Override
  SparkPlan planned(Planning planning, List<Verdict> verdicts) {
    Planning.Call call = new Planning.Call(chains().get(0), verdicts.get(0));
    SparkPlan python = planning.bySpark("PythonEvals", plan());
    TableCall tables = new TableCall(planning.session, python, call.chain);
    Place place = Place.of(call.verdict, this);
    if (!isArrow() || place == Place.GPU) {
      return exploded(call, planning.compiled(List.of(call), planning.input, place, any -> tables));
    }
    LongTables spilling = new LongTables(tables);
    SparkPlan arrays = planning.compiled(List.of(call), planning.input, place, any -> spilling);
    return new TableRowsExec(Reflection.toScala(Reflection.output(plan())), spilling, arrays);
  }

  /** The plugin has explode, and lacks inline. */
  private SparkPlan exploded(Planning.Call call, SparkPlan arrays) {
    Attribute row = Calls.column("row", functionOf(plan()).elementSchema());
    Object kept = Reflection.call(plan(), "requiredChildOutput");
    SparkPlan rows =
        Reflection.construct(
            GenerateExec.class,
            new Explode(call.result),
            kept,
            false, // no row for an empty array
            Reflection.toScala(List.of(row)),
            arrays);
    List<NamedExpression> output = Reflection.fromScala(kept);
    output.addAll(
        Planning.fields(row, Reflection.fromScala(Reflection.call(plan(), "resultAttrs"))));
    SparkPlan columns = Planning.project(output, rows);
    if (mayStop()) { // the plugin would read a whole batch, and meet errors that the limit hides
      List.of(rows, columns).forEach(plan -> CpuFallbackRule.keepOnTheCpu(plan, whyOnTheCpu()));
    }
    return columns;
  }
}
