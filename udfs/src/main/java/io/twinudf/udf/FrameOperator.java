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
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.PythonUDF;
import org.apache.spark.sql.catalyst.plans.logical.Aggregate;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.MapInPandas;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.types.DataType;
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
    String why =
        plan() instanceof MapInPandas ? "" : GroupedInput.whyOnTheCpu(child(), keysOf(plan()));
    return why.isEmpty() ? super.whyOnTheCpu() : why;
  }

  @Override
  boolean isGroupedByThePlugin() {
    return !(plan() instanceof MapInPandas);
  }

  @Override
  SparkPlan planned(Planning planning, List<Verdict> verdicts) {
    Planning.Call call = new Planning.Call(chains().get(0), verdicts.get(0));
    SparkPlan python = planning.bySpark("BasicOperators", plan());
    Place place = Place.of(call.verdict, this);
    boolean reduces = call.verdict.has(Verdict.Trait.REDUCES);
    // A twin of single rows outruns Python on groups of any size, unless rows leave the GPU for it.
    boolean mayLose =
        reduces
            || call.verdict.has(Verdict.Trait.BY_BATCH)
            || Settings.usesGpuTwins() && place != Place.GPU;
    if (mayLose && planning.leavesLargeGroupsTo(python)) {
      return python;
    }
    if (place != Place.GPU) {
      return planning.inPlaceOf(python, List.of(call), unitsOf(planning, call));
    }
    return Planning.project(
        Planning.fields(call.result, Reflection.output(plan())),
        reduces ? groupsOnTheGpu(planning, python, call) : rowsOnTheGpu(planning, python, call));
  }

  private SparkPlan rowsOnTheGpu(Planning planning, SparkPlan python, Planning.Call call) {
    SparkOperator operator =
        new SparkOperator(planning.session, python, Reflection.output(child()));
    Fallback whole = new FrameCall(operator, inputOf(call.chain.arguments()));
    SparkPlan rows =
        plan() instanceof MapInPandas ? planning.input : GroupedInput.of(planning, python);
    return planning.compiled(List.of(call), rows, Place.GPU, calls -> whole);
  }

  private SparkPlan groupsOnTheGpu(Planning planning, SparkPlan python, Planning.Call call) {
    List<Expression> keys = keysOf(plan());
    return CollectedGroups.planned(
        planning,
        python,
        group -> planning.bySpark("Aggregation", aggregate(keys, group)),
        List.of(call),
        List.of(GroupCall.ofFrame(planning, python, keys, call.chain.arguments())));
  }

  private LogicalPlan aggregate(List<Expression> keys, NamedExpression result) {
    Object[] fields = {
      Reflection.toScala(keys.stream().distinct().collect(toList())),
      Reflection.toScala(List.of(result)),
      child(),
      Option.empty() // since Spark 4.0
    };
    return Reflection.constructWithFirst(Aggregate.class, fields);
  }

  /**
   * The operator's input, from a row of the frame. A function that is compiled reads no key that is
   * not in the frame, and treats each row alone, so such a key can be anything.
   */
  private List<Expression> inputOf(List<Expression> frame) {
    List<Expression> input = new ArrayList<>();
    for (Attribute column : Reflection.<Attribute>output(child())) {
      int at = Planning.indexOf(column, frame);
      DataType type = column.dataType();
      input.add(
          at < 0
              ? (Expression) Reflection.callStatic(Literal.class, "default", type)
              : new BoundReference(at, type, true));
    }
    return input;
  }

  private GroupEvaluator.Maker unitsOf(Planning planning, Planning.Call call) {
    List<Expression> keys = keysOf(plan()), columns = call.chain.arguments();
    if (call.verdict.has(Verdict.Trait.REDUCES)) {
      return Reductions.toStructs(keys, columns);
    }
    if (!call.verdict.has(Verdict.Trait.BY_BATCH)) {
      return FrameRows.of(columns);
    }
    Batching batching = new Batching(planning, call);
    return plan() instanceof MapInPandas
        ? BatchRows.ofBatches(batching, columns, call.inBatches())
        : BatchRows.ofGroups(batching, keys, columns);
  }

  /** For a function that gives one row for each. */
  private static final class FrameCall implements Fallback {
    private static final long serialVersionUID = 1;

    private final SparkOperator python;
    private final List<Expression> input;

    FrameCall(SparkOperator python, List<Expression> input) {
      this.python = python;
      this.input = input;
    }

    @Override
    public Iterator<InternalRow> answers(Iterator<? extends InternalRow> rows) {
      return python.run(
          Workers.projected(rows, input), row -> new GenericInternalRow(new Object[] {row}));
    }

    @Override
    public int batchSize() {
      return 1;
    }
  }
}
