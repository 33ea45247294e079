package io.twinudf.catalyst;

import static java.util.stream.Collectors.joining;

import io.twinudf.compiled.Program;
import java.io.IOException;
import java.lang.ref.WeakReference;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiFunction;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.FunctionIdentifier;
import org.apache.spark.sql.catalyst.analysis.FunctionRegistry;
import org.apache.spark.sql.catalyst.analysis.FunctionRegistry$;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.ExpressionInfo;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.NamedArgumentExpression;
import org.apache.spark.sql.execution.python.UserDefinedPythonFunction;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.ObjectType;
import org.apache.spark.sql.types.StructType;
import scala.Function1;
import scala.reflect.ClassTag$;
import scala.runtime.AbstractFunction1;

/**
 * Builds the calls of one twinudf.udf. It asks Python, which has the compiler.
 *
 * <p>It alone holds the function and what was compiled from it. A column carries it as its first
 * argument, so all of that is freed with the last column or plan that uses it, as PySpark's is.
 */
public final class CompiledBuilder extends AbstractFunction1<Object, Expression> {
  private static final String DISPATCHER = "twin_udf";
  private static final Map<String, WeakReference<Program>> IN_USE = new ConcurrentHashMap<>();

  private final Map<String, Object> notes = new ConcurrentHashMap<>();
  private UserDefinedPythonFunction python;
  private BiFunction<CompiledBuilder, String, Object> compiler;

  /**
   * @param compiler from this and a JSON list of the arguments' types, with null for a named
   *     argument, to a Program, to Spark's own Python function, or to the text of an error
   */
  public CompiledBuilder of(
      UserDefinedPythonFunction python, BiFunction<CompiledBuilder, String, Object> compiler) {
    this.python = python;
    this.compiler = compiler;
    return this;
  }

  public UserDefinedPythonFunction python() {
    return python;
  }

  /** The pickled function. */
  public byte[] command() {
    Object bytes = Reflection.call(python.func(), "command");
    return (byte[]) Reflection.call(bytes, "toArray", ClassTag$.MODULE$.apply(byte.class));
  }

  /** What the compiler wants to remember of this function. */
  public Map<String, Object> notes() {
    return notes;
  }

  public void register(SparkSession session) {
    Installer.register(session, python.name(), this);
  }

  /**
   * The first argument of a column's call to {@code twin_udf}, which any session may come to
   * resolve. Spark 4 has one registry for all. In Spark 3.5 the name goes to sessions yet to be
   * made, and to this thread's.
   */
  public Expression handle(SparkSession session) {
    boolean old = session.version().startsWith("3.");
    Object shared = Reflection.call(FunctionRegistry$.MODULE$, old ? "builtin" : "internal");
    addDispatcher((FunctionRegistry) shared);
    if (old) {
      addDispatcher(session.sessionState().functionRegistry());
      addDispatcher(SparkSession.active().sessionState().functionRegistry());
    }
    return new Literal(this, new ObjectType(Function1.class));
  }

  private static void addDispatcher(FunctionRegistry registry) {
    FunctionIdentifier name = new FunctionIdentifier(DISPATCHER);
    if (!registry.functionExists(name)) {
      ExpressionInfo info = new ExpressionInfo(CompiledBuilder.class.getName(), DISPATCHER);
      Reflection.call(registry, "registerFunction", name, info, new Dispatcher());
    }
  }

  /** It names only Scala's interface, since a later context loads our classes anew. */
  private static final class Dispatcher extends AbstractFunction1<Object, Object> {
    @Override
    public Object apply(Object sequence) {
      List<Expression> arguments = Reflection.fromScala(sequence);
      @SuppressWarnings("unchecked")
      var builder = (Function1<Object, Object>) ((Literal) arguments.remove(0)).value();
      return builder.apply(Reflection.toScala(arguments));
    }
  }

  /** The program with this digest of its content, if some plan or function still holds it. */
  public Program inUse(String digest) {
    IN_USE.values().removeIf(program -> program.get() == null);
    return IN_USE.getOrDefault(digest, new WeakReference<>(null)).get();
  }

  /**
   * Loads it here too, so that the driver finds what the JVM refuses. Its parts come in files,
   * since py4j would carry them as text.
   */
  public Program program(
      JavaSparkContext context,
      String digest,
      String arguments,
      String noKernel,
      List<String> files)
      throws IOException {
    byte[][] parts = new byte[files.size()][];
    for (int i = 0; i < parts.length; i++) {
      parts[i] = Files.readAllBytes(Path.of(files.get(i)));
    }
    Program program =
        new Program(
            python.name(),
            (StructType) DataType.fromJson(arguments),
            python.dataType(),
            python.udfDeterministic(),
            noKernel,
            context.broadcast(parts));
    program.code();
    IN_USE.put(digest, new WeakReference<>(program));
    return program;
  }

  @Override
  public Expression apply(Object sequence) {
    List<Expression> arguments = Reflection.fromScala(sequence);
    Object chosen =
        compiler.apply(
            this,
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

  @Override
  public String toString() {
    return python.name();
  }
}
