package io.twinudf.udf;

import static java.util.stream.Collectors.toList;

import io.twinudf.catalyst.Calls;
import io.twinudf.catalyst.Reflection;
import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import org.apache.spark.TaskContext;
import org.apache.spark.api.python.ChainedPythonFunctions;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.PythonUDF;
import org.apache.spark.sql.catalyst.plans.logical.ArrowEvalPython;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.OneRowRelation;
import org.apache.spark.sql.catalyst.types.DataTypeUtils;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.StructType;
import scala.Tuple2;

/** Runs UDFs in mid-task, by the very code with which Spark's Python operator would. */
final class PythonCall implements Fallback {
  private static final long serialVersionUID = 1;

  /** Of the rows that Python gets, which have each argument once, as Spark's own would. */
  private final StructType arguments;

  /**
   * Those rows, from one with the arguments of each UDF in turn and then any ballast. Null if none
   * is repeated.
   */
  private final List<Expression> distinct;

  private final int batchSize;

  /** Spark 3.5's operator, or the factory that Spark 4's makes. */
  private final Object evaluator;

  private final Object functions, offsets;

  PythonCall(SparkSession session, LogicalPlan like, List<Planning.Call> calls) {
    List<Chain> chains = calls.stream().map(call -> call.chain).collect(toList());
    List<Expression> given = Chain.argumentsOf(chains);
    calls.forEach(call -> given.addAll(call.ballast));
    List<Expression> all = given.stream().distinct().collect(toList());
    distinct =
        all.size() == given.size()
            ? null
            : all.stream()
                .map(one -> new BoundReference(given.indexOf(one), one.dataType(), true))
                .collect(toList());
    arguments = Calls.typeOf(all);
    batchSize =
        like instanceof ArrowEvalPython
            ? SQLConf.get().arrowMaxRecordsPerBatch()
            : Integer.parseInt(
                SQLConf.get()
                    .getConfString("spark.sql.execution.python.udf.maxRecordsPerBatch", "100"));
    List<PythonUDF> udfs =
        chains.stream().map(chain -> withoutArguments(chain.last())).collect(toList());
    List<Attribute> results =
        Reflection.fromScala(
            Reflection.callStatic(DataTypeUtils.class, "toAttributes", Calls.typeOf(udfs)));
    SparkPlan operator = operator(session, like, udfs, results, null);
    boolean isOld = session.version().startsWith("3.");
    evaluator = isOld ? operator : Reflection.call(operator, "evaluatorFactory");

    List<Object> chained = new ArrayList<>();
    List<Object> places = new ArrayList<>();
    for (Chain chain : chains) {
      places.add(Workers.offsets(session, chain, all));
      Object one =
          Reflection.construct(ChainedPythonFunctions.class, Reflection.toScala(chain.functions()));
      chained.add(isOld ? one : new Tuple2<>(one, chain.last().resultId().id()));
    }
    functions = Reflection.toScala(chained);
    offsets = places.toArray((Object[]) Array.newInstance(places.get(0).getClass(), 0));
  }

  /** Spark's own operator, of the same kind as {@code like}. With no child it is never executed. */
  static SparkPlan operator(
      SparkSession session,
      LogicalPlan like,
      List<PythonUDF> udfs,
      List<Attribute> results,
      SparkPlan child) {
    Map<Integer, Object> fields =
        Map.of(
            0, Reflection.toScala(udfs), 1, Reflection.toScala(results), 2, new OneRowRelation());
    SparkPlan operator = Strategies.apply(session, "PythonEvals", Reflection.copy(like, fields));
    return child == null ? operator : Reflection.withChildren(operator, List.of(child));
  }

  private static PythonUDF withoutArguments(PythonUDF udf) {
    return (PythonUDF) Reflection.<Expression>copy(udf, Map.of(3, Reflection.toScala(List.of())));
  }

  @Override
  public Iterator<InternalRow> answers(Iterator<? extends InternalRow> rows) {
    TaskContext task = Workers.watchedAnew();
    Object input = new Workers.Input(distinct == null ? rows : Workers.projected(rows, distinct));
    return Workers.<InternalRow>output(
        Reflection.call(evaluator, "evaluate", functions, offsets, input, arguments, task),
        row -> row);
  }

  @Override
  public int batchSize() {
    return batchSize;
  }
}
