package io.twinudf.catalyst;

import io.twinudf.Call;
import io.twinudf.sparkfunctions.Replacer;
import io.twinudf.udf.CpuFallbackRule;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StringType;
import scala.Option;

/**
 * Fits our functions to the device. It is the optimizer's last rule, so that it sees constants
 * folded and the settings with which the query runs, and no other rule plans differently for it.
 */
final class DeviceRule extends Rule<LogicalPlan> {
  @Override
  public LogicalPlan apply(LogicalPlan plan) {
    boolean gpu = Settings.usesGpuTwins();
    if (gpu) {
      CpuFallbackRule.addRule(SparkSession.active(), new Guards(), true);
    }
    LogicalPlan fitted =
        (gpu ? Replacer.replaced(plan) : plan)
            .transformAllExpressions(Reflection.total(part -> rewrite(part, gpu)));
    return gpu ? fitted.transformUp(Reflection.total(Guards::kept)) : fitted;
  }

  private static Expression rewrite(Expression expression, boolean gpu) {
    Call call = Udf.callOf(expression);
    if (call == null || !call.constants().isEmpty()) {
      return expression;
    }
    List<Expression> children = Reflection.children(expression);
    if (gpu) {
      return forThePlugin(expression, call, children);
    }
    return children.size() > 2 // the JDK has no interface for those
        ? expression
        : Calls.invoke(call.twin(), call.resultType(), children);
  }

  /** The plugin would expand a literal to a whole column, so the UDF takes it along instead. */
  private static Expression forThePlugin(Expression udf, Call call, List<Expression> children) {
    Map<Integer, Object> constants = new HashMap<>();
    List<Expression> columns = new ArrayList<>();
    boolean hasColumn = !children.stream().allMatch(DeviceRule::isConstant);
    for (int i = 0; i < children.size(); i++) {
      if (hasColumn && isConstant(children.get(i))) {
        constants.put(i, ((Literal) children.get(i)).value());
      } else {
        columns.add(asBytes(children.get(i)));
      }
    }
    return columns.equals(children) ? udf : Udf.expression(call.withConstants(constants), columns);
  }

  private static boolean isConstant(Expression child) {
    return child instanceof Literal && ((Literal) child).value() != null;
  }

  /**
   * Where the plugin leaves an operator on the CPU, a ScalaUDF gets its strings as Java's, in which
   * U+FFFD has replaced any invalid UTF-8. Bytes arrive as they are.
   */
  private static Expression asBytes(Expression child) {
    return child.dataType() instanceof StringType
        ? new Cast(child, DataTypes.BinaryType, Option.empty())
        : child;
  }
}
