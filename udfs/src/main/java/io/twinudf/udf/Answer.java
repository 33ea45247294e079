package io.twinudf.udf;

import static java.util.stream.Collectors.toSet;

import io.twinudf.compiled.Counts;
import io.twinudf.compiled.Program;
import io.twinudf.report.Obstacle;
import java.lang.ref.WeakReference;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.spark.SparkContext;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.broadcast.Broadcast;

/** The compiler's, as service/answers.py has it. Jackson sets its fields. */
final class Answer {
  private static final Map<String, WeakReference<Broadcast<byte[][]>>> IN_USE = new HashMap<>();

  private List<String> sites, causes;
  private List<Obstacle> obstacles;
  private List<Verdict.Trait> traits;
  private String noKernel;
  private Verdict.Values values;

  /** Of the program's parts, or empty if there is no program. */
  private String digest;

  /** Loads the program here too, so that the driver finds what the JVM refuses. */
  Verdict verdict(SparkContext context, Request.Item asked, List<byte[]> parts) {
    String name = asked.name();
    Program program =
        digest.isEmpty()
            ? null
            : new Program(
                broadcast(context, parts), new Counts(context, name, asked.fallback(), causes));
    Verdict verdict =
        new Verdict(
            name, sites, program, noKernel, obstacles, traits.stream().collect(toSet()), values);
    try {
      if (program != null) {
        program.code();
      }
      return verdict;
    } catch (IllegalArgumentException e) {
      String cause = e.getMessage().lines().findFirst().orElse("");
      String text = String.format("The JVM refuses its compiled code (%.200s).", cause);
      return verdict.inPython(List.of(new Obstacle(text, "Split it into smaller UDFs.")));
    }
  }

  /** That of an equal program that is still in use is taken again. */
  private Broadcast<byte[][]> broadcast(SparkContext context, List<byte[]> parts) {
    synchronized (IN_USE) {
      IN_USE.values().removeIf(held -> held.get() == null);
      String key = context.applicationId() + digest;
      Broadcast<byte[][]> sent = IN_USE.getOrDefault(key, new WeakReference<>(null)).get();
      if (sent == null) {
        sent = JavaSparkContext.fromSparkContext(context).broadcast(parts.toArray(byte[][]::new));
        IN_USE.put(key, new WeakReference<>(sent));
      }
      return sent;
    }
  }
}
