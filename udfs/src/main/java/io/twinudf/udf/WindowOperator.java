package io.twinudf.udf;

import static java.util.stream.Collectors.toList;

import io.twinudf.catalyst.Reflection;
import io.twinudf.groups.GroupEvaluator;
import io.twinudf.groups.WindowFrame;
import io.twinudf.groups.Windows;
import io.twinudf.report.Obstacle;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.PythonUDAF;
import org.apache.spark.sql.catalyst.expressions.WindowExpression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.SparkPlan;

/** Pandas or Arrow UDFs over a window. Their twins take each column of a frame as an array. */
final class WindowOperator extends PythonOperator {
  /** A worker knows a window's function by the number after that of an aggregate. */
  private static final int OVER_A_WINDOW = 1;

  /** One for each chain, unless there is an obstacle. */
  private final List<Optional<WindowFrame>> frames;

  WindowOperator(LogicalPlan plan) {
    super(plan, aggregatesIn(plan).stream().map(WindowOperator::chainOf).collect(toList()));
    frames =
        this.<Expression>field("windowExpressions").stream().map(this::frameOf).collect(toList());
  }

  private static Chain chainOf(PythonUDAF function) {
    return Chain.standingFor(function, function.dataType(), function.evalType() + OVER_A_WINDOW);
  }

  private <T> List<T> field(String name) {
    return Reflection.fromScala(Reflection.call(plan(), name));
  }

  private Optional<WindowFrame> frameOf(Expression column) {
    Expression window = Reflection.<Expression>children(column).get(0);
    return window instanceof WindowExpression
        ? WindowFrame.of(((WindowExpression) window).windowSpec(), field("orderSpec"))
        : Optional.empty();
  }

  @Override
  Optional<Obstacle> obstacle() {
    if (frames.size() == chains().size() && frames.stream().allMatch(Optional::isPresent)) {
      return Optional.empty();
    }
    return Optional.of(
        new Obstacle(
            "Its frame is a range of values that are not whole numbers.",
            "Order by a whole number, such as the seconds of a time."));
  }

  @Override
  Map<String, Object> facts(int call) {
    return Map.of("isBounded", !frames.get(call).orElseThrow().isWhole());
  }

  @Override
  String whyOnTheCpu() {
    return "a window has none";
  }

  @Override
  SparkPlan planned(Planning planning, List<Verdict> verdicts) {
    SparkPlan python = planning.bySpark("Window", plan());
    List<WindowFrame> known = frames.stream().map(Optional::orElseThrow).collect(toList());
    // For any other frame, Python's cost is that of a call for each row.
    if (known.stream().allMatch(WindowFrame::isWhole) && planning.leavesLargeGroupsTo(python)) {
      return python;
    }
    List<NamedExpression> columns = field("windowExpressions");
    List<Planning.Call> calls = new ArrayList<>();
    for (int i = 0; i < verdicts.size(); i++) {
      calls.add(new Planning.Call(chains().get(i), verdicts.get(i), columns.get(i).toAttribute()));
    }
    GroupEvaluator.Maker units =
        Windows.of(
            field("partitionSpec"),
            field("orderSpec"),
            known,
            chains().stream().map(Chain::arguments).collect(toList()));
    return planning.inPlaceOf(python, calls, units);
  }
}
