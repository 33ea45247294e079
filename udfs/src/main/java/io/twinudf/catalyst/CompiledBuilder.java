package io.twinudf.catalyst;

import static java.util.stream.Collectors.joining;

import io.twinudf.compiled.Program;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.function.Function;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.FunctionIdentifier;
import org.apache.spark.sql.catalyst.analysis.FunctionRegistry;
import org.apache.spark.sql.catalyst.analysis.FunctionRegistry$;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.ExpressionInfo;
import org.apache.spark.sql.catalyst.expressions.NamedArgumentExpression;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructType;
import scala.Function1;
import scala.runtime.AbstractFunction1;

/** The entry of a twinudf.udf in a function registry. It asks Python, which has the compiler. */
public final class CompiledBuilder extends AbstractFunction1<Object, Expression> {
  private Function<String, Object> python;

  /**
   * @param compiler from a JSON list of the arguments' types, with null for a named argument, to a
   *     Program, to Spark's own Python function, or to the text of an error
   */
  public void register(SparkSession session, String name, Function<String, Object> compiler) {
    python = compiler;
    Object registry = session.sessionState().functionRegistry();
    Reflection.call(registry, "createOrReplaceTempFunction", name, this, "scala_udf");
  }

  /**
   * For a Column, which any session may come to resolve. Spark 4 has one registry for all. In Spark
   * 3.5 it goes to sessions yet to be made, and to this thread's.
   */
  public void registerForAll(SparkSession session, String name, Function<String, Object> compiler) {
    python = compiler;
    boolean old = session.version().startsWith("3.");
    Object registry = Reflection.call(FunctionRegistry$.MODULE$, old ? "builtin" : "internal");
    ExpressionInfo info = new ExpressionInfo(getClass().getName(), name);
    ((FunctionRegistry) registry).registerFunction(new FunctionIdentifier(name), info, builder());
    if (old) {
      register(session, name, compiler);
      register(SparkSession.active(), name, compiler);
    }
  }

  /** Its argument is a Seq, which is another class in each Scala. */
  @SuppressWarnings("unchecked")
  private <T> Function1<T, Expression> builder() {
    return (Function1<T, Expression>) this;
  }

  /** Loads it here too, so that the driver finds what the JVM refuses. */
  public Program program(
      JavaSparkContext context,
      String name,
      String arguments,
      String result,
      boolean deterministic,
      byte[] java,
      byte[] constants,
      byte[] ptx,
      byte[] noKernel) {
    Program program =
        new Program(
            name,
            (StructType) DataType.fromJson(arguments),
            DataType.fromJson(result),
            deterministic,
            new String(noKernel, StandardCharsets.UTF_8),
            context.broadcast(new byte[][] {java, constants, ptx}));
    program.code();
    return program;
  }

  @Override
  public Expression apply(Object sequence) {
    List<Expression> arguments = Reflection.fromScala(sequence);
    Object chosen =
        python.apply(
            arguments.stream()
                .map(a -> a instanceof NamedArgumentExpression ? "null" : a.dataType().json())
                .collect(joining(",", "[", "]")));
    if (chosen instanceof String refusal) {
      throw Errors.wrongArguments("twinudf.udf", refusal);
    }
    Installer.addRule(SparkSession.active());
    return chosen instanceof Program program
        ? CompiledUdf.of(program, arguments)
        : (Expression) Reflection.call(chosen, "builder", sequence);
  }
}
