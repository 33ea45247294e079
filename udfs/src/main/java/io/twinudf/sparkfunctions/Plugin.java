package io.twinudf.sparkfunctions;

import static java.util.stream.Collectors.toList;

import io.twinudf.catalyst.Calls;
import io.twinudf.catalyst.Reflection;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.util.Utils;
import scala.Option;

/** Asks the RAPIDS plugin what it makes of an expression, as it would itself while planning. */
final class Plugin {
  private static final String PACKAGE = "com.nvidia.spark.rapids.";

  private final Object overrides, conf;

  /** With the settings of the query that is being planned. */
  Plugin() {
    try {
      // The plugin keeps a set of classes for each Spark, behind a loader of its own.
      Class<?> shims =
          Class.forName(PACKAGE + "ShimLoader", true, Utils.getContextOrSparkClassLoader());
      ClassLoader loader = (ClassLoader) Reflection.callStatic(shims, "getShimClassLoader");
      overrides = loader.loadClass(PACKAGE + "GpuOverrides$").getField("MODULE$").get(null);
      conf = Reflection.construct(loader.loadClass(PACKAGE + "RapidsConf"), SQLConf.get());
    } catch (ReflectiveOperationException e) {
      throw Reflection.rethrow(e);
    }
  }

  /** Whether it would run a described expression, its lambdas included. */
  boolean runs(Description described) {
    Object meta = wrapped(Description.filled(described.bound, columnsLike(described.columns)));
    try {
      Reflection.call(meta, "tagForGpu");
    } catch (IllegalStateException fault) { // as for an aggregate of strings with a condition
      return false;
    }
    return hasNoRefusal(meta);
  }

  /** Whether it can pass these columns to a kernel, and take that kernel's result. */
  boolean holds(Description described) {
    List<Expression> all = new ArrayList<>(described.columns);
    all.add(described.bound);
    return (Boolean)
        Reflection.call(tagged(Calls.struct(columnsLike(all))), "canExprTreeBeReplaced");
  }

  /** The parts of an expression that it would not run, each with its reasons. */
  List<Map.Entry<Expression, Set<String>>> refusedParts(Expression whole) {
    List<Map.Entry<Expression, Set<String>>> found = new ArrayList<>();
    List<Object> pending = new ArrayList<>();
    try {
      pending.add(tagged(whole));
    } catch (RuntimeException | AssertionError e) {
      // It judges some expressions, such as aggregates, only inside their operator.
      Reflection.<Expression>children(whole).forEach(child -> found.addAll(refusedParts(child)));
    }
    for (int at = 0; at < pending.size(); at++) {
      Object meta = pending.get(at);
      if (!reasonsOf(meta).isEmpty()) {
        found.add(Map.entry((Expression) Reflection.call(meta, "wrapped"), reasonsOf(meta)));
      }
      pending.addAll(childrenOf(meta));
    }
    return found;
  }

  private static List<Expression> columnsLike(List<Expression> values) {
    return values.stream()
        .<Expression>map(value -> Calls.column("column", value.dataType()))
        .collect(toList());
  }

  private Object wrapped(Expression expression) {
    return Reflection.call(overrides, "wrapExpr", expression, conf, Option.empty());
  }

  private Object tagged(Expression expression) {
    Object meta = wrapped(expression);
    Reflection.call(meta, "tagForGpu");
    return meta;
  }

  private static boolean hasNoRefusal(Object meta) {
    return reasonsOf(meta).isEmpty() && childrenOf(meta).stream().allMatch(Plugin::hasNoRefusal);
  }

  private static Set<String> reasonsOf(Object meta) {
    Option<?> reasons = (Option<?>) Reflection.call(meta, "cannotBeReplacedReasons");
    return new TreeSet<>(
        reasons.isEmpty() ? List.of() : Reflection.<String>fromScala(reasons.get()));
  }

  private static List<Object> childrenOf(Object meta) {
    return Reflection.fromScala(Reflection.call(meta, "childExprs"));
  }
}
