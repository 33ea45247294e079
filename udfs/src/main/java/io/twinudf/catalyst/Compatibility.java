package io.twinudf.catalyst;

import java.io.IOException;
import java.lang.reflect.Executable;
import java.net.URISyntaxException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkEnv;
import org.slf4j.LoggerFactory;

/**
 * Probes, once, whether this Spark has the internals that twinudf uses. A vendor's fork may not,
 * and a job would otherwise find that out in the middle of a task.
 */
public final class Compatibility {
  private static final String NEW = "<init>";

  /** What is reached through {@link Reflection}, and so unknown to {@link Linkage}: its arity. */
  private static final Map<String, Integer> REFLECTED =
      Map.ofEntries(
          Map.entry("api.python.ChainedPythonFunctions " + NEW, 1),
          Map.entry("api.python.PythonRunner$ runningMonitorThreads", 0),
          Map.entry("api.python.SimplePythonFunction " + NEW, 7),
          Map.entry("sql.catalyst.expressions.Alias " + NEW, 6),
          Map.entry("sql.catalyst.expressions.Coalesce " + NEW, 1),
          Map.entry("sql.catalyst.expressions.CreateNamedStruct " + NEW, 1),
          Map.entry("sql.catalyst.expressions.PythonUDF " + NEW, 7),
          Map.entry("sql.catalyst.expressions.RowOrdering createNaturalAscendingOrdering", 1),
          Map.entry("sql.catalyst.expressions.ScalaUDF " + NEW, 8),
          Map.entry("sql.catalyst.expressions.UnsafeProjection create", 1),
          Map.entry("sql.catalyst.expressions.aggregate.Count " + NEW, 1),
          Map.entry("sql.catalyst.expressions.codegen.CodegenContext currentVars_$eq", 1),
          Map.entry("sql.catalyst.expressions.codegen.GenerateUnsafeProjection$ createCode", 3),
          Map.entry("sql.catalyst.expressions.objects.Invoke " + NEW, 8),
          Map.entry("sql.catalyst.plans.logical.Project " + NEW, 2),
          Map.entry("sql.catalyst.types.DataTypeUtils toAttributes", 1),
          Map.entry("sql.execution.CodegenSupport consume", 3),
          Map.entry("sql.execution.GenerateExec " + NEW, 5),
          Map.entry("sql.execution.ProjectExec " + NEW, 2),
          Map.entry("sql.execution.SortExec " + NEW, 4),
          Map.entry("sql.execution.SparkPlanner PythonEvals", 0),
          Map.entry("sql.execution.python.HybridRowQueue add", 1),
          Map.entry("sql.execution.python.HybridRowQueue remove", 0),
          Map.entry("util.Utils$ getLocalDir", 1));

  private static final Map<String, Integer> REFLECTED_IN_SPARK_3 =
      Map.of("sql.execution.python.EvalPythonExec evaluate", 5);
  private static final Map<String, Integer> REFLECTED_IN_SPARK_4 =
      Map.of(
          "sql.execution.python.EvalPythonEvaluatorFactory evaluate",
          5,
          "sql.execution.python.EvalPythonExec evaluatorFactory",
          0,
          "sql.internal.SQLConf arrowMaxBytesPerBatch",
          0);

  /** The constructors that grow with Spark's version: their fewest and their most arguments. */
  private static final Map<String, List<Integer>> GROWING =
      Map.of(
          "sql.catalyst.plans.logical.Aggregate " + NEW, List.of(3, 4),
          "sql.execution.RDDScanExec " + NEW, List.of(5, 6),
          "sql.execution.exchange.ShuffleExchangeExec " + NEW, List.of(4, 5));

  private static final String MISMATCH = probe();

  private static boolean hasLogged;

  /** The first way in which this Spark differs, or null. */
  public String mismatch() {
    return MISMATCH;
  }

  /** Throws if there is one. */
  static void require() {
    if (MISMATCH != null) {
      throw new UnsupportedOperationException(message("cannot run"));
    }
  }

  /** Whether the extension may install itself. If not, the log and Spark's settings say why. */
  public static synchronized boolean allowsTheExtension() {
    if (MISMATCH == null) {
      return true;
    }
    SparkConf conf = SparkEnv.get().conf();
    if (conf.getBoolean("spark.twinudf.strict", false)) {
      require();
    }
    conf.set("spark.twinudf.mismatch", MISMATCH); // a Spark Connect client can read only this
    if (!hasLogged && conf.getBoolean("spark.twinudf.logsMismatch", true)) {
      LoggerFactory.getLogger(Compatibility.class).warn(message("leaves UDFs in Python"));
    }
    hasLogged = true;
    return false;
  }

  private static String message(String outcome) {
    return String.format(
        "twinudf %s on this Spark, which differs from Apache Spark 3.5 to 4.3 (%s).",
        outcome, MISMATCH);
  }

  private static String probe() {
    try {
      boolean isSpark3 = org.apache.spark.package$.MODULE$.SPARK_VERSION().startsWith("3.");
      REFLECTED.forEach(Compatibility::find);
      (isSpark3 ? REFLECTED_IN_SPARK_3 : REFLECTED_IN_SPARK_4).forEach(Compatibility::find);
      GROWING.forEach((member, arities) -> find(member, arities.get(0), arities.get(1)));
      if (!isSpark3) {
        find("sql.execution.python.EvalPythonExec$ArgumentMetadata " + NEW, 2, 3);
      }
      Linkage.check();
      return null;
    } catch (UnsupportedOperationException e) {
      return e.getMessage();
    } catch (IOException | URISyntaxException | RuntimeException | LinkageError e) {
      return e.toString();
    }
  }

  private static void find(String member, int arity) {
    find(member, arity, arity);
  }

  private static void find(String member, int fewest, int most) {
    String owner = "org.apache.spark." + member.split(" ")[0], name = member.split(" ")[1];
    Executable[] candidates;
    try {
      Class<?> type = Class.forName(owner, false, Compatibility.class.getClassLoader());
      candidates = name.equals(NEW) ? type.getConstructors() : type.getMethods();
    } catch (ClassNotFoundException e) {
      candidates = new Executable[0];
    }
    if (Arrays.stream(candidates)
        .filter(c -> name.equals(NEW) || c.getName().equals(name))
        .noneMatch(c -> fewest <= c.getParameterCount() && c.getParameterCount() <= most)) {
      throw new UnsupportedOperationException(
          String.format(
              "%s has no %s of %s arguments",
              owner,
              name.equals(NEW) ? "constructor" : name,
              fewest == most ? most : fewest + " to " + most));
    }
  }
}
