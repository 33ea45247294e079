package io.twinudf.sparkfunctions;

import static java.util.stream.Collectors.toList;

import io.twinudf.Call;
import io.twinudf.Twin;
import io.twinudf.Value;
import io.twinudf.catalyst.Reflection;
import io.twinudf.catalyst.Udf;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.objects.StaticInvoke;

/**
 * One of Spark 4.2's vector functions. They round otherwise than ours, so each has a kernel of its
 * own in native/functions/single_precision.hpp, and Spark's method for its CPU twin.
 */
final class SparkVectors extends Value implements Twin {
  /** In the order of the kernels' option. */
  private static final List<Object> DEGREES = Arrays.asList(Float.POSITIVE_INFINITY, 1f, 2f);

  private final String kernel;
  private final Class<?> owner;
  private final String method;

  /** The method's arguments after the vectors: any degree, and the function's name. */
  private final List<Object> constants;

  private SparkVectors(String kernel, Class<?> owner, String method, List<Object> constants) {
    this.kernel = kernel;
    this.owner = owner;
    this.method = method;
    this.constants = constants;
  }

  @Override
  public String kernel() {
    return kernel;
  }

  /** Or null, for a degree that is a column or that Spark refuses. */
  static Expression replacement(String kernel, StaticInvoke invoke, List<Expression> arguments) {
    int vectors = invoke.functionName().startsWith("vectorNorm") ? 1 : 2;
    List<Object> constants = new ArrayList<>();
    for (Expression argument : arguments.subList(vectors, arguments.size())) {
      constants.add(argument instanceof Literal ? ((Literal) argument).value() : null);
    }
    List<Long> options =
        vectors == 1 ? List.of((long) DEGREES.indexOf(constants.get(0))) : List.of();
    if (constants.contains(null) || options.contains(-1L)) {
      return null;
    }
    List<Expression> columns = arguments.subList(0, vectors);
    Twin twin = new SparkVectors(kernel, invoke.staticObject(), invoke.functionName(), constants);
    return Udf.expression(
        new Call(
            kernel,
            twin,
            options,
            columns.stream().map(Expression::dataType).collect(toList()),
            invoke.dataType(),
            Map.of()),
        columns);
  }

  @Override
  public Object evaluate(Object[] vectors) {
    List<Object> arguments = new ArrayList<>(Arrays.asList(vectors));
    arguments.addAll(constants);
    return Reflection.callStatic(owner, method, arguments.toArray());
  }
}
