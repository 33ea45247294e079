package io.twinudf.catalyst;

import io.twinudf.ColumnarProgram;
import io.twinudf.compiled.Program;
import java.io.Serializable;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.catalyst.CatalystTypeConverters$;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.CreateNamedStruct;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal$;
import org.apache.spark.sql.catalyst.expressions.ScalaUDF;
import scala.Function1;

/**
 * A compiled UDF as an expression. It is first a ScalaUDF of its arguments, so that its column is
 * named as the Python UDF's is. {@link DeviceRule} then makes it a function of one struct.
 */
final class CompiledUdf {
  private CompiledUdf() {}

  static Expression of(Program program, List<Expression> arguments) {
    try {
      Class<?>[] arity = {Class.forName("scala.Function" + arguments.size())};
      Object function =
          Proxy.newProxyInstance(Program.class.getClassLoader(), arity, new Spread(program));
      return scalaUdf(program, function, arguments);
    } catch (ClassNotFoundException e) {
      throw new AssertionError("twinudf.udf leaves a UDF of over 22 arguments to Python", e);
    }
  }

  /** The program that a part of a plan stands for. */
  static Optional<Program> programOf(Object value) {
    if (value != null && Proxy.isProxyClass(value.getClass())) {
      return Proxy.getInvocationHandler(value) instanceof Spread spread
          ? Optional.of(spread.program)
          : Optional.empty();
    }
    Object held = value instanceof OfStruct function ? function.program : value;
    return held instanceof Program program ? Optional.of(program) : Optional.empty();
  }

  static Expression lowered(ScalaUDF udf, Program program, boolean gpu) {
    if (udf.function() instanceof OfStruct) {
      return udf;
    }
    List<Expression> fields = new ArrayList<>();
    for (Expression child : Reflection.<Expression>fromScala(Reflection.call(udf, "children"))) {
      fields.addAll(List.of(Literal$.MODULE$.apply("_" + fields.size() / 2), child));
    }
    List<Expression> struct =
        List.of(Reflection.construct(CreateNamedStruct.class, Reflection.toScala(fields)));
    return gpu && program.noKernel.isEmpty()
        ? scalaUdf(program, new OfStruct(program), struct)
        : Calls.invoke(program, program.result, struct, program.deterministic);
  }

  private static Expression scalaUdf(Program program, Object function, List<Expression> children) {
    return Calls.scalaUdf(program.name, function, program.result, children, program.deterministic);
  }

  /** From and to the values that a ScalaUDF has, which is slow. */
  private static Object evaluate(Program program, Row arguments) {
    CatalystTypeConverters$ converters = CatalystTypeConverters$.MODULE$;
    Object row = converters.createToCatalystConverter(program.arguments).apply(arguments);
    return converters.convertToScala(program.apply((InternalRow) row), program.result);
  }

  /** Scala has an interface for each number of arguments. */
  private record Spread(Program program) implements InvocationHandler, Serializable {
    @Override
    public Object invoke(Object proxy, Method method, Object[] arguments) {
      return switch (method.getName()) {
        case "apply" ->
            evaluate(
                program, arguments == null ? RowFactory.create() : RowFactory.create(arguments));
        case "equals" -> programOf(arguments[0]).equals(Optional.of(program));
        case "hashCode" -> program.hashCode();
        case "toString" -> program.toString();
        default -> throw new UnsupportedOperationException(method.getName());
      };
    }
  }

  record OfStruct(Program program) implements ColumnarProgram, Function1<Object, Object> {
    @Override
    public Object apply(Object arguments) {
      return evaluate(program, (Row) arguments);
    }
  }
}
