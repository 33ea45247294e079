package io.twinudf.udf;

import static java.util.stream.Collectors.toList;

import io.twinudf.catalyst.Reflection;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.PythonUDF;
import org.apache.spark.sql.catalyst.plans.logical.ArrowEvalPython;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.SparkPlan;

/** Gives each row the results of UDFs, be they functions of a row or of a batch's columns. */
final class RowOperator extends PythonOperator {
  RowOperator(LogicalPlan plan) {
    super(
        plan,
        Reflection.<PythonUDF>fromScala(Reflection.call(plan, "udfs")).stream()
            .map(Chain::of)
            .collect(toList()));
  }

  @Override
  boolean isDivisible() {
    return true;
  }

  @Override
  Map<String, Object> facts(int call) {
    return Map.of("arrow", plan() instanceof ArrowEvalPython);
  }

  @Override
  SparkPlan planned(Planning planning, List<Verdict> verdicts) {
    List<Attribute> results = Reflection.fromScala(Reflection.call(plan(), "resultAttrs"));
    Arguments inputs = new Arguments(planning.input);
    List<Chain> chains = new ArrayList<>(chains());
    boolean hasBallast =
        chains.size() > 1
            && verdicts.stream().anyMatch(this::dependsOnItsBatch)
            && Ballast.isNeededAmong(planning.session, chains);
    if (hasBallast) { // so that each argument is worked out once
      chains.replaceAll(chain -> chain.with(inputs.columnsOf(chain.arguments())));
    }
    List<Expression> all = hasBallast ? Chain.argumentsOf(chains) : List.of();
    Map<Place, List<Planning.Call>> places = new EnumMap<>(Place.class);
    for (int i = 0; i < verdicts.size(); i++) {
      Verdict verdict = verdicts.get(i);
      Place place = Place.of(verdict, this);
      boolean isByBatch = place != Place.PYTHON && verdict.has(Verdict.Trait.BY_BATCH);
      List<Expression> ballast = isByBatch ? without(all, chains.get(i).arguments()) : List.of();
      places
          .computeIfAbsent(place, absent -> new ArrayList<>())
          .add(new Planning.Call(chains.get(i), verdict, results.get(i), ballast));
    }
    SparkPlan plan = inputs.plan();
    for (Place place : places.keySet()) {
      List<Planning.Call> calls = places.get(place);
      if (place == Place.PYTHON) {
        List<Chain> own = calls.stream().map(call -> call.chain).collect(toList());
        List<Expression> read = Chain.argumentsOf(own), ballast = without(all, read);
        plan =
            planning.inPython(
                calls, Filler.inPlaceOf(ballast, read, new BatchLimits(planning.session)), plan);
      } else {
        plan =
            planning.compiled(
                calls, plan, place, some -> new PythonCall(planning.session, plan(), some));
      }
    }
    List<Attribute> output = Reflection.output(plan());
    return output.equals(Reflection.output(plan)) ? plan : Planning.project(output, plan);
  }

  /** Whether that may be so. Nothing is known of a function that stays Python. */
  private boolean dependsOnItsBatch(Verdict verdict) {
    return Place.of(verdict, this) == Place.PYTHON || verdict.has(Verdict.Trait.BY_BATCH);
  }

  private static List<Expression> without(List<Expression> all, List<Expression> own) {
    return all.stream().distinct().filter(column -> !own.contains(column)).collect(toList());
  }
}
