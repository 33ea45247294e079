package io.twinudf.udf;

import static java.util.stream.Collectors.toSet;

import io.twinudf.catalyst.Reflection;
import io.twinudf.compiled.Program;
import java.io.IOException;
import java.lang.ref.WeakReference;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.spark.SparkContext;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.api.python.PythonFunction;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.sql.catalyst.expressions.NamedArgumentExpression;
import org.apache.spark.util.LongAccumulator;
import scala.reflect.ClassTag$;

/** One call, for the compiler in Python to read and to answer. */
public final class Question {
  private static final Map<String, WeakReference<Broadcast<byte[][]>>> IN_USE =
      new ConcurrentHashMap<>();

  final Chain chain;
  volatile Verdict verdict;

  private final SparkContext context;
  private final boolean sharesArguments;

  Question(SparkContext context, Chain chain, boolean sharesArguments) {
    this.context = context;
    this.chain = chain;
    this.sharesArguments = sharesArguments;
  }

  public String name() {
    return chain.last().name();
  }

  public List<PythonFunction> functions() {
    return chain.functions();
  }

  /** A function's pickle. */
  public byte[] command(PythonFunction function) {
    Object bytes = Reflection.call(function, "command");
    return (byte[]) Reflection.call(bytes, "toArray", ClassTag$.MODULE$.apply(byte.class));
  }

  /** Each as JSON, or "null" if it is passed by name. */
  public List<String> argumentTypes() {
    return chain.arguments().stream()
        .map(a -> a instanceof NamedArgumentExpression ? "null" : a.dataType().json())
        .toList();
  }

  public String resultType() {
    return chain.last().dataType().json();
  }

  public boolean isStrict() {
    return chain.known().stream().allMatch(known -> known.isStrict);
  }

  /** Whether a later UDF of its operator gets the very same list or dict. */
  public boolean sharesArguments() {
    return sharesArguments;
  }

  public void leaveToPython(String details, List<String> traits) {
    answer(null, "", details, traits);
  }

  /**
   * Loads the program here too, so that the driver finds what the JVM refuses.
   *
   * @param digest of its parts. Those of an equal program that is still in use are taken again.
   * @param files with those parts, which py4j would carry as text
   */
  public void accept(
      String digest,
      List<String> files,
      List<String> causes,
      String noKernel,
      String details,
      List<String> traits)
      throws IOException {
    IN_USE.values().removeIf(parts -> parts.get() == null);
    String key = context.applicationId() + digest;
    Broadcast<byte[][]> parts = IN_USE.getOrDefault(key, new WeakReference<>(null)).get();
    if (parts == null) {
      byte[][] read = new byte[files.size()][];
      for (int i = 0; i < read.length; i++) {
        read[i] = Files.readAllBytes(Path.of(files.get(i)));
      }
      parts = JavaSparkContext.fromSparkContext(context).broadcast(read);
    }
    LongAccumulator[] counts =
        causes.stream()
            .map(cause -> context.longAccumulator(name() + ", rows handed to Python: " + cause))
            .toArray(LongAccumulator[]::new);
    Program program = new Program(parts, List.copyOf(causes), counts);
    program.code();
    IN_USE.put(key, new WeakReference<>(parts));
    answer(program, noKernel, details, traits);
  }

  private void answer(Program program, String noKernel, String details, List<String> traits) {
    var found = traits.stream().map(Verdict.Trait::valueOf).collect(toSet());
    verdict = new Verdict(name(), program, noKernel, details, found, null);
  }
}
