package io.twinudf.udf;

import io.twinudf.catalyst.Calls;
import io.twinudf.catalyst.Reflection;
import io.twinudf.catalyst.Settings;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.spark.api.python.PythonEvalType;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.PythonUDF;
import org.apache.spark.sql.catalyst.plans.logical.ArrowEvalPython;
import org.apache.spark.sql.catalyst.plans.logical.BaseEvalPython;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.ProjectExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.SparkStrategy;
import scala.collection.immutable.Seq;

/** Plans a Python operator as compiled UDFs, and Spark's own operator for any that are left. */
public final class Planner extends SparkStrategy {
  private static final String LIMITED = "a limit may end its task before the end of a batch";

  private final SparkSession session;

  public Planner(SparkSession session) {
    this.session = session;
  }

  /** Where some of an operator's calls run. Each place gets an operator of its own. */
  private enum Place {
    GPU,
    CPU,
    IN_ORDER,
    PYTHON
  }

  private record Call(Chain chain, Verdict verdict, Attribute result) {}

  @Override
  public Seq<SparkPlan> apply(LogicalPlan plan) {
    EarlyStops.markBelow(plan);
    return Reflection.toScala(plan instanceof BaseEvalPython ? planned(plan) : List.of());
  }

  private List<SparkPlan> planned(LogicalPlan operator) {
    List<PythonUDF> udfs = Reflection.fromScala(Reflection.call(operator, "udfs"));
    List<Attribute> results = Reflection.fromScala(Reflection.call(operator, "resultAttrs"));
    List<Chain> chains = udfs.stream().map(Chain::of).toList();
    int evalType =
        operator instanceof ArrowEvalPython arrow
            ? arrow.evalType()
            : PythonEvalType.SQL_BATCHED_UDF();
    boolean mayStop = EarlyStops.mayStop(operator);
    boolean gpu =
        !mayStop
            && Settings.usesGpuTwins()
            && Settings.isOn("spark.rapids.sql.expression.ScalaUDF");
    List<Verdict> verdicts = Compiler.verdicts(session, chains, evalType, gpu);

    Map<Place, List<Call>> places = new LinkedHashMap<>();
    Stream.of(Place.values()).forEach(place -> places.put(place, new ArrayList<>()));
    for (int i = 0; i < chains.size(); i++) {
      Verdict verdict = verdicts.get(i);
      chains.get(i).known().forEach(known -> known.latest = verdict);
      places
          .get(placeOf(verdict, gpu, mayStop))
          .add(new Call(chains.get(i), verdict, results.get(i)));
    }
    if (places.get(Place.PYTHON).size() == chains.size()) {
      return List.of();
    }
    SparkPlan plan = planLater(Reflection.<LogicalPlan>children(operator).get(0));
    for (Place place : Place.values()) {
      List<Call> calls = places.get(place);
      if (!calls.isEmpty()) {
        plan =
            place == Place.PYTHON
                ? inPython(operator, calls, plan)
                : compiled(operator, calls, plan, place);
      }
    }
    List<Attribute> output = Reflection.output(operator);
    return List.of(output.equals(Reflection.output(plan)) ? plan : project(output, plan));
  }

  private static Place placeOf(Verdict verdict, boolean gpu, boolean mayStop) {
    if (verdict == null || verdict.program() == null) {
      return Place.PYTHON;
    }
    if (mayStop || verdict.traits().contains(Verdict.Trait.KEEPS_STATE)) {
      return Place.IN_ORDER;
    }
    return gpu && verdict.noKernel().isEmpty() ? Place.GPU : Place.CPU;
  }

  private SparkPlan inPython(LogicalPlan operator, List<Call> calls, SparkPlan child) {
    List<PythonUDF> udfs = calls.stream().map(call -> call.chain.last()).toList();
    List<Attribute> results = calls.stream().map(Call::result).toList();
    return PythonCall.operator(session, operator, udfs, results, child);
  }

  /** A projection works out the arguments, so that the UDFs' own operator reads only columns. */
  private SparkPlan compiled(LogicalPlan operator, List<Call> calls, SparkPlan child, Place place) {
    List<NamedExpression> columns = new ArrayList<>(Reflection.output(child));
    List<NamedExpression> inputs = new ArrayList<>(columns);
    List<Expression> computed = new ArrayList<>(Reflection.<Expression>output(child));
    List<Chain> chains = new ArrayList<>();
    boolean mayStop = EarlyStops.mayStop(operator);
    for (Call call : calls) {
      List<Expression> arguments = new ArrayList<>();
      for (Expression argument : call.chain.arguments()) {
        int at = indexOf(argument, computed);
        if (at < 0) {
          at = computed.size();
          computed.add(argument);
          inputs.add(Calls.named(argument, "argument" + at));
        }
        arguments.add(inputs.get(at).toAttribute());
      }
      Chain chain = new Chain(call.chain.links(), arguments);
      chains.add(chain);
      PythonCall python = new PythonCall(session, operator, List.of(chain));
      String noKernel = mayStop ? LIMITED : call.verdict.noKernel();
      columns.add(new CallSite(chain, call.verdict, noKernel, python).as(call.result, arguments));
    }
    SparkPlan input =
        inputs.size() > Reflection.output(child).size() ? project(inputs, child) : child;
    if (place == Place.GPU) {
      AfterThePlugin.addTo(session);
      return project(columns, input);
    }
    InOrder inOrder =
        place == Place.IN_ORDER
            ? new InOrder(
                new PythonCall(session, operator, chains),
                calls.stream()
                    .noneMatch(call -> call.verdict.traits().contains(Verdict.Trait.KEEPS_STATE)))
            : null;
    return new CompiledUdfExec(Reflection.toScala(columns), inOrder, input);
  }

  private static int indexOf(Expression wanted, List<Expression> among) {
    return among.stream().map(wanted::semanticEquals).toList().indexOf(true);
  }

  private static SparkPlan project(List<? extends NamedExpression> columns, SparkPlan child) {
    return Reflection.construct(ProjectExec.class, Reflection.toScala(columns), child);
  }
}
