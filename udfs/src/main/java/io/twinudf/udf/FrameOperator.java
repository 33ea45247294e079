package io.twinudf.udf;

import static java.util.stream.Collectors.toList;

import io.twinudf.catalyst.Reflection;
import io.twinudf.catalyst.Settings;
import io.twinudf.groups.BatchRows;
import io.twinudf.groups.FrameRows;
import io.twinudf.groups.GroupEvaluator;
import io.twinudf.groups.Reductions;
import io.twinudf.groups.SparkOperator;
import io.twinudf.report.Obstacle;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.PythonUDF;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.MapInPandas;
import org.apache.spark.sql.execution.SparkPlan;
import scala.Option;

/**
 * {@code mapInPandas} or {@code applyInPandas}. The twins give a struct: for each row, with NULL
 * for one that is filtered out, or for each group if the function reduces its group to one row.
 */
final class FrameOperator extends PythonOperator {
  FrameOperator(LogicalPlan plan) {
    super(plan, List.of(chainOf(plan)));
  }

  private static Chain chainOf(LogicalPlan plan) {
    PythonUDF function = (PythonUDF) Reflection.call(plan, "functionExpr");
    List<Expression> columns = Reflection.output(Reflection.<LogicalPlan>children(plan).get(0));
    return Chain.of(function)
        .with(List.copyOf(columns.subList(keysOf(plan).size(), columns.size())));
  }

  /** Spark puts them before the columns of the data frame, which may have them again. */
  private static List<Expression> keysOf(LogicalPlan plan) {
    return plan instanceof MapInPandas
        ? List.of()
        : Reflection.fromScala(Reflection.call(plan, "groupingAttributes"));
  }

  @Override
  Optional<Obstacle> obstacle() {
    boolean isSpecial =
        plan() instanceof MapInPandas
            && (((MapInPandas) plan()).isBarrier()
                || plan().productArity() > 4 && ((Option<?>) plan().productElement(4)).isDefined());
    return isSpecial
        ? Optional.of(new Obstacle("It asks for a barrier or a resource profile.", "Ask for none."))
        : Optional.empty();
  }

  @Override
  Map<String, Object> facts(int call) {
    List<Expression> columns = chains().get(0).arguments();
    return Map.of(
        "names", columns.stream().map(column -> ((Attribute) column).name()).collect(toList()),
        "keys", keysOf(plan()).stream().map(k -> Planning.indexOf(k, columns)).collect(toList()));
  }

  @Override
  String whyOnTheCpu() {
    return plan() instanceof MapInPandas ? super.whyOnTheCpu() : "applyInPandas has none";
  }

  @Override
  SparkPlan planned(Planning planning, List<Verdict> verdicts) {
    Planning.Call call = new Planning.Call(chains().get(0), verdicts.get(0));
    SparkPlan python = planning.bySpark("BasicOperators", plan());
    List<NamedExpression> output = Planning.fields(call.result, Reflection.output(plan()));
    List<Attribute> input = Reflection.output(child());
    if (Place.of(call.verdict, this) == Place.GPU) {
      Fallback whole = new FrameCall(new SparkOperator(planning.session, python, input));
      return Planning.project(
          output, planning.compiled(List.of(call), planning.input, Place.GPU, chains -> whole));
    }
    // A twin of single rows outruns Spark's operator on groups of any size, but not the plugin's.
    boolean mayLose =
        call.verdict.has(Verdict.Trait.REDUCES)
            || call.verdict.has(Verdict.Trait.BY_BATCH)
            || Settings.usesGpuTwins();
    return mayLose && planning.leavesLargeGroupsTo(python)
        ? python
        : planning.inPlaceOf(python, List.of(call), unitsOf(call));
  }

  private GroupEvaluator.Maker unitsOf(Planning.Call call) {
    List<Expression> keys = keysOf(plan()), columns = call.chain.arguments();
    if (call.verdict.has(Verdict.Trait.REDUCES)) {
      return Reductions.toStructs(keys, columns);
    }
    if (!call.verdict.has(Verdict.Trait.BY_BATCH)) {
      return FrameRows.of(columns);
    }
    return plan() instanceof MapInPandas
        ? BatchRows.ofFrames(InBatches.sizeInTheQuery(), columns)
        : BatchRows.ofGroups(keys, columns);
  }

  /** For a function that gives one row for each. */
  private static final class FrameCall implements Fallback {
    private static final long serialVersionUID = 1;

    private final SparkOperator python;

    FrameCall(SparkOperator python) {
      this.python = python;
    }

    @Override
    public Iterator<InternalRow> answers(Iterator<? extends InternalRow> rows) {
      return python.run(rows, row -> new GenericInternalRow(new Object[] {row}));
    }

    @Override
    public int batchSize() {
      return 1;
    }
  }
}
