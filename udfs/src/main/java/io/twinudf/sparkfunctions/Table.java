package io.twinudf.sparkfunctions;

import io.twinudf.Catalogue;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.objects.Invoke;
import org.apache.spark.sql.catalyst.expressions.objects.StaticInvoke;

/** The expressions that twinudf can replace, from python/twinudf/spark_functions. */
final class Table {
  private static final String PACKAGE = "org.apache.spark.sql.catalyst.expressions.";

  /** By key: the key, the function's name in SQL, and its hand-written kernel or "". */
  private static final Map<String, String[]> ROWS = new HashMap<>();

  static {
    Catalogue.REPLACED.stream()
        .map(row -> row.split("\t", -1))
        .forEach(row -> ROWS.put(row[0], row));
  }

  private Table() {}

  /** Or null. */
  static String keyOf(Expression expression) {
    return Description.keyOf(expression, ROWS.keySet());
  }

  /** Empty if the function is compiled. */
  static String kernelOf(String key) {
    return ROWS.get(key)[2];
  }

  /** As a user would know it. */
  static String functionOf(Expression expression) {
    String key = keyOf(expression), asAnArgument = "(" + classOf(expression) + ")";
    if (key == null) { // the plugin may run the outer part of a pair
      key =
          ROWS.keySet().stream().filter(one -> one.endsWith(asAnArgument)).findFirst().orElse(null);
    }
    if (key != null && !(expression instanceof Cast)) { // which knows if it is try_cast
      return ROWS.get(key)[1];
    }
    boolean isCall = expression instanceof StaticInvoke || expression instanceof Invoke;
    return isCall ? classOf(expression) : expression.prettyName().toLowerCase(Locale.ROOT);
  }

  /** Its class or, for a call of a method, that method's class and name. */
  static String classOf(Expression expression) {
    if (expression instanceof StaticInvoke) {
      StaticInvoke call = (StaticInvoke) expression;
      return shortened(call.staticObject()) + "." + call.functionName();
    }
    if (expression instanceof Invoke && ((Invoke) expression).targetObject() instanceof Literal) {
      Invoke call = (Invoke) expression;
      Object target = ((Literal) call.targetObject()).value();
      return target == null ? "Invoke" : shortened(target.getClass()) + "." + call.functionName();
    }
    return shortened(expression.getClass());
  }

  /** A class of another package keeps its whole name, so that it passes for none of these. */
  private static String shortened(Class<?> type) {
    String name = type.getName();
    return name.startsWith(PACKAGE) ? name.substring(PACKAGE.length()) : name;
  }
}
