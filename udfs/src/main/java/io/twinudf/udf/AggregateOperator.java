package io.twinudf.udf;

import static java.util.stream.Collectors.toList;

import io.twinudf.catalyst.Calls;
import io.twinudf.catalyst.Reflection;
import io.twinudf.groups.GroupEvaluator;
import io.twinudf.groups.Reductions;
import io.twinudf.report.Obstacle;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.PythonUDAF;
import org.apache.spark.sql.catalyst.expressions.SessionWindow;
import org.apache.spark.sql.catalyst.expressions.SubqueryExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.SparkPlan;

/** {@code groupBy().agg} of pandas or Arrow UDFs. Their twins take each column as an array. */
final class AggregateOperator extends PythonOperator {
  AggregateOperator(LogicalPlan plan) {
    super(plan, aggregatesIn(plan).stream().map(AggregateOperator::chainOf).collect(toList()));
  }

  private static Chain chainOf(PythonUDAF function) {
    return Chain.standingFor(function, function.dataType(), function.evalType());
  }

  private List<Expression> keys() {
    return Reflection.fromScala(Reflection.call(plan(), "groupingExpressions"));
  }

  @Override
  Optional<Obstacle> obstacle() {
    List<Expression> read = keys();
    if (Calls.found(Attribute.class, read).stream()
        .anyMatch(key -> key.metadata().contains(SessionWindow.marker()))) {
      return Optional.of(new Obstacle("It groups by a session window.", ""));
    }
    chains().forEach(chain -> read.addAll(chain.arguments()));
    return Calls.found(SubqueryExpression.class, read).isEmpty()
        ? Optional.empty()
        : Optional.of(new Obstacle("It takes a subquery.", "Join with the subquery instead."));
  }

  @Override
  Map<String, Object> facts(int call) {
    return Map.of(
        "mayBeNull", chains().get(call).arguments().stream().anyMatch(Expression::nullable));
  }

  @Override
  String whyOnTheCpu() {
    String why = GroupedInput.whyOnTheCpu(child(), keys());
    return why.isEmpty() ? super.whyOnTheCpu() : why;
  }

  @Override
  boolean isGroupedByThePlugin() {
    return true;
  }

  /** With no keys and no rows Spark's aggregates give a row, and Python's give none. */
  @Override
  boolean isLeftToSpark(List<Verdict> verdicts, Options options) {
    return !keys().isEmpty()
        && !options.verifies()
        && IntStream.range(0, verdicts.size())
            .allMatch(at -> BuiltInAggregates.has(chains().get(at), verdicts.get(at)));
  }

  @Override
  SparkPlan planned(Planning planning, List<Verdict> verdicts) {
    SparkPlan python = planning.bySpark("Aggregation", plan());
    List<NamedExpression> keys = Reflection.fromScala(python.productElement(0));
    List<AggregateExpression> aggregates = Reflection.fromScala(python.productElement(1));
    List<Planning.Call> calls = new ArrayList<>();
    for (AggregateExpression aggregate : aggregates) { // Spark has dropped any that is repeated
      PythonUDAF function = (PythonUDAF) aggregate.aggregateFunction();
      Verdict verdict = verdicts.get(aggregatesIn(plan()).indexOf(function));
      calls.add(new Planning.Call(chainOf(function), verdict, aggregate.resultAttribute()));
    }
    SparkPlan results;
    if (isLeftToSpark(verdicts, planning.options)) {
      List<NamedExpression> columns = new ArrayList<>();
      for (Planning.Call call : calls) {
        columns.add(Calls.named(BuiltInAggregates.of(call), "result", call.result.exprId()));
      }
      results = grouped(planning, keys, columns);
    } else if (planning.leavesLargeGroupsTo(python)) {
      return python;
    } else if (Place.of(verdicts.get(0), this) == Place.GPU) {
      List<GroupCall> fallbacks =
          aggregates.stream().map(one -> GroupCall.ofAggregate(planning, one)).collect(toList());
      results =
          CollectedGroups.planned(
              planning, python, group -> grouped(planning, keys, List.of(group)), calls, fallbacks);
    } else {
      results = onTheCpu(planning, python, keys, calls);
    }
    return Planning.project(Reflection.fromScala(python.productElement(2)), results);
  }

  /** The keys and then these aggregates, by Spark's own operators. */
  private SparkPlan grouped(
      Planning planning, List<NamedExpression> keys, List<NamedExpression> aggregates) {
    List<NamedExpression> columns = new ArrayList<>(keys);
    columns.addAll(aggregates);
    return planning.bySpark(
        "Aggregation", Reflection.copy(plan(), Map.of(1, Reflection.toScala(columns))));
  }

  private SparkPlan onTheCpu(
      Planning planning, SparkPlan python, List<NamedExpression> keys, List<Planning.Call> calls) {
    List<Attribute> output = keys.stream().map(NamedExpression::toAttribute).collect(toList());
    calls.forEach(call -> output.add(call.result));
    GroupEvaluator.Maker units =
        Reductions.afterTheKeys(
            Reflection.cast(keys),
            calls.stream().map(call -> call.chain.arguments()).collect(toList()));
    return planning.inPlaceOf(
        Reflection.copy(python, Map.of(2, Reflection.toScala(output))), calls, units);
  }
}
