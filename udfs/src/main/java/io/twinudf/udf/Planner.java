package io.twinudf.udf;

import static java.util.stream.Collectors.toList;

import io.twinudf.catalyst.Reflection;
import io.twinudf.report.Ledger;
import io.twinudf.report.PythonUse;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.ReturnAnswer;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.SparkStrategy;
import org.slf4j.LoggerFactory;
import scala.collection.immutable.Seq;

/** Plans a Python operator as compiled UDFs, and Spark's own operator for any that are left. */
public final class Planner extends SparkStrategy {
  private final SparkSession session;

  public Planner(SparkSession session) {
    this.session = session;
  }

  @Override
  public Seq<SparkPlan> apply(LogicalPlan plan) {
    boolean isRoot = plan instanceof ReturnAnswer;
    List<LogicalPlan> nodes = isRoot ? nodesOf(plan) : List.of();
    Optional<PythonOperator> operator = PythonOperator.of(plan);
    if (Probe.isRunning()
        || operator.isEmpty() && nodes.stream().allMatch(n -> PythonUse.in(n).isEmpty())) {
      return Reflection.toScala(List.of());
    }
    Options options = Options.ofTheQuery();
    try {
      if (!isRoot) {
        return Reflection.toScala(planned(operator.orElseThrow(), options));
      }
      prepare(nodes, options);
    } catch (RuntimeException | LinkageError | AssertionError fault) {
      LoggerFactory.getLogger(Planner.class)
          .warn("UDFs stay Python by a fault of twinudf's. Please report it.", fault);
      if (options.isStrict()) {
        throw fault;
      }
    }
    return Reflection.toScala(List.of());
  }

  private static List<LogicalPlan> nodesOf(LogicalPlan root) {
    List<LogicalPlan> nodes = new ArrayList<>(List.of(root));
    for (int at = 0; at < nodes.size(); at++) {
      nodes.addAll(Reflection.children(nodes.get(at)));
    }
    return nodes;
  }

  /** Spark shows a strategy the whole query first, so all of its UDFs are compiled together. */
  private void prepare(List<LogicalPlan> nodes, Options options) {
    nodes.forEach(LimitAnalysis::markBelow);
    Collections.reverse(nodes); // the report lists them as they run
    List<PythonOperator> operators =
        nodes.stream().flatMap(node -> PythonOperator.of(node).stream()).collect(toList());
    Compiler.prepare(session, options, operators);
    LedgerRecorder books = new LedgerRecorder(Ledger.of(session), options);
    for (PythonOperator operator : operators) {
      List<Verdict> verdicts = Compiler.verdicts(session, options, operator);
      for (int call = 0; call < verdicts.size(); call++) {
        Chain chain = operator.chains().get(call);
        Verdict verdict = verdicts.get(call);
        chain.known().forEach(known -> known.latest = verdict);
        if (verdict != null) {
          books.enter(operator, chain, verdict, operator.isLeftToSpark(verdicts, options));
        }
      }
    }
    if (options.compilesAll()) {
      nodes.stream().filter(node -> PythonOperator.of(node).isEmpty()).forEach(books::enterOther);
    }
    books.failIfStrict();
  }

  private List<SparkPlan> planned(PythonOperator operator, Options options) {
    List<Verdict> verdicts = Compiler.verdicts(session, options, operator);
    if (verdicts.stream().allMatch(verdict -> Place.of(verdict, operator) == Place.PYTHON)) {
      return List.of();
    }
    Planning planning = new Planning(session, operator, planLater(operator.child()), options);
    return List.of(operator.planned(planning, verdicts));
  }
}
