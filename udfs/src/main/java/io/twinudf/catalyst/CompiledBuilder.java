package io.twinudf.catalyst;

import static java.util.stream.Collectors.joining;

import io.twinudf.compiled.Program;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.function.Function;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NamedArgumentExpression;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructType;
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
    return chosen instanceof Program program
        ? CompiledUdf.of(program, arguments)
        : (Expression) Reflection.call(chosen, "builder", sequence);
  }
}
