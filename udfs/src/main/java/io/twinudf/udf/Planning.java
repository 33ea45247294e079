package io.twinudf.udf;

import static java.util.stream.Collectors.toList;

import io.twinudf.catalyst.Calls;
import io.twinudf.catalyst.Reflection;
import io.twinudf.groups.BatchRows;
import io.twinudf.groups.CompiledGroupsExec;
import io.twinudf.groups.GroupEvaluator;
import io.twinudf.groups.GroupPrograms;
import io.twinudf.report.Ledger;
import io.twinudf.report.Listener;
import io.twinudf.report.Obstacle;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GetStructField;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.PythonUDF;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.ProjectExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.types.DataTypes;
import scala.Option;

/** The pieces from which a {@link PythonOperator} makes its physical plan. */
final class Planning {
  final SparkSession session;
  final Options options;
  final PythonOperator operator;

  /** Stands for the plan of the operator's child. */
  final SparkPlan input;

  Planning(SparkSession session, PythonOperator operator, SparkPlan input, Options options) {
    this.session = session;
    this.operator = operator;
    this.input = input;
    this.options = options;
  }

  /** A function that has a verdict, and the column that is to hold its result. */
  static final class Call {
    final Chain chain;
    final Verdict verdict;
    final Attribute result;

    /** Columns that are {@link Ballast} for it. */
    final List<Expression> ballast;

    Call(Chain chain, Verdict verdict, Attribute result, List<Expression> ballast) {
      this.chain = chain;
      this.verdict = verdict;
      this.result = result;
      this.ballast = ballast;
    }

    Call(Chain chain, Verdict verdict, Attribute result) {
      this(chain, verdict, result, List.of());
    }

    Call withColumnsOf(Arguments inputs) {
      return new Call(chain.with(inputs.columnsOf(chain.arguments())), verdict, result, ballast);
    }

    /** The columns of its site, if that runs {@link InBatches}. */
    List<Expression> inBatches() {
      List<Expression> all = InBatches.arguments(chain.arguments(), false);
      all.addAll(ballast);
      return all;
    }

    /** With a new column. */
    Call(Chain chain, Verdict verdict) {
      this(chain, verdict, Calls.column("result", chain.last().dataType()));
    }
  }

  SparkPlan bySpark(String strategy, LogicalPlan plan) {
    return Strategies.apply(session, strategy, plan);
  }

  /** Whether the twins would gain nothing over Spark's operator. If so, it tells the report. */
  boolean leavesLargeGroupsTo(SparkPlan python) {
    if (!GroupSizes.areFewAndLarge(operator.child(), python)) {
      return false;
    }
    List<Obstacle> why = List.of(GroupSizes.FEW_AND_LARGE);
    for (Chain chain : operator.chains()) {
      chain.entry(Ledger.of(session)).staysPython(why);
      chain.known().forEach(known -> known.latest = known.latest.inPython(why));
    }
    Listener.expectPythonStages();
    return true;
  }

  /**
   * The child's columns and the calls' results. After calls that run {@link InBatches} and in order
   * there may be other columns too.
   *
   * @param python makes the fallback of some of the calls
   */
  SparkPlan compiled(
      List<Call> calls, SparkPlan child, Place place, Function<List<Call>, Fallback> python) {
    List<Call> byRows = new ArrayList<>();
    for (Call call : calls) {
      if (place == Place.IN_ORDER && call.verdict.has(Verdict.Trait.BY_BATCH)) {
        child = inBatches(call, child);
      } else {
        byRows.add(call);
      }
    }
    return byRows.isEmpty() ? child : byRows(byRows, child, place, python);
  }

  private SparkPlan inBatches(Call call, SparkPlan child) {
    Arguments inputs = new Arguments(child);
    Call ofColumns = call.withColumnsOf(inputs);
    SparkPlan source = inputs.plan();
    return inPlaceOf(
        inPython(List.of(ofColumns), call.ballast, source),
        List.of(ofColumns),
        BatchRows.ofBatches(
            new Batching(this, ofColumns), ofColumns.chain.arguments(), ofColumns.inBatches()),
        source);
  }

  /** Spark's own operator for these calls of single rows. With ballast it has one more column. */
  SparkPlan inPython(List<Call> calls, List<Expression> ballast, SparkPlan child) {
    List<PythonUDF> udfs = calls.stream().map(call -> call.chain.asACall()).collect(toList());
    List<Attribute> results = calls.stream().map(call -> call.result).collect(toList());
    if (!ballast.isEmpty()) {
      udfs.add(Ballast.carrying(ballast, calls.get(0).chain));
      results.add(Calls.column("ballast", DataTypes.DoubleType));
    }
    return PythonCall.operator(session, operator.plan(), udfs, results, child);
  }

  private SparkPlan byRows(
      List<Call> calls, SparkPlan child, Place place, Function<List<Call>, Fallback> python) {
    List<NamedExpression> columns = Reflection.output(child);
    Arguments inputs = new Arguments(child);
    List<Call> ofColumns = new ArrayList<>();
    for (Call given : calls) {
      Call call = given.withColumnsOf(inputs);
      ofColumns.add(call);
      Chain chain = call.chain;
      Fallback fallback = python.apply(List.of(call));
      if (call.verdict.has(Verdict.Trait.BY_BATCH)) {
        chain = chain.with(inputs.columnsOf(given.inBatches()));
        fallback = new InBatches(fallback, new Batching(this, call));
      }
      columns.add(site(chain, call.verdict, fallback).as(call.result, chain.arguments()));
    }
    SparkPlan source = inputs.plan();
    if (place == Place.GPU) {
      CpuFallbackRule.addTo(session);
      return project(columns, source);
    }
    InOrderRunner inOrder =
        place == Place.IN_ORDER
            ? new InOrderRunner(python.apply(ofColumns), !any(calls, Verdict.Trait.KEEPS_STATE))
            : null;
    return new CompiledUdfExec(Reflection.toScala(columns), inOrder, source);
  }

  /** An operator that takes the place of Spark's own, {@code python}, on the CPU. */
  SparkPlan inPlaceOf(SparkPlan python, List<Call> calls, GroupEvaluator.Maker units) {
    return inPlaceOf(python, calls, units, input);
  }

  private SparkPlan inPlaceOf(
      SparkPlan python, List<Call> calls, GroupEvaluator.Maker units, SparkPlan child) {
    List<NamedExpression> columns = new ArrayList<>();
    List<CallSite> sites = new ArrayList<>();
    for (Call call : calls) {
      CallSite site = site(call.chain, call.verdict, null);
      sites.add(site);
      columns.add(site.as(call.result, call.chain.arguments()));
    }
    GroupPrograms twins = new GroupPrograms(python, sites, units, handing(calls));
    return new CompiledGroupsExec(Reflection.toScala(columns), twins, child);
  }

  private GroupPrograms.Handing handing(List<Call> calls) {
    if (any(calls, Verdict.Trait.KEEPS_STATE)) {
      return GroupPrograms.Handing.THE_REST;
    }
    return operator.mayStop() || any(calls, Verdict.Trait.DROPS_ROWS)
        ? GroupPrograms.Handing.IN_TURNS
        : GroupPrograms.Handing.GATHERED;
  }

  private static boolean any(List<Call> calls, Verdict.Trait trait) {
    return calls.stream().anyMatch(call -> call.verdict.has(trait));
  }

  private CallSite site(Chain chain, Verdict verdict, Fallback python) {
    return new CallSite(
        chain, verdict, Place.whyNoKernel(verdict, operator), python, options.verifies());
  }

  static int indexOf(Expression wanted, List<? extends Expression> among) {
    return among.stream().map(wanted::semanticEquals).collect(toList()).indexOf(true);
  }

  static SparkPlan project(List<? extends NamedExpression> columns, SparkPlan child) {
    return Reflection.construct(ProjectExec.class, Reflection.toScala(columns), child);
  }

  /** A struct's fields, as these columns. */
  static List<NamedExpression> fields(Expression struct, List<Attribute> columns) {
    List<NamedExpression> fields = new ArrayList<>();
    for (Attribute column : columns) {
      Expression field = new GetStructField(struct, fields.size(), Option.empty());
      fields.add(Calls.named(field, column.name(), column.exprId()));
    }
    return fields;
  }
}
