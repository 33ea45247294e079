package io.twinudf.catalyst;

import static java.util.stream.Collectors.toList;

import io.twinudf.sparkfunctions.SparksOwn;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.CaseWhen;
import org.apache.spark.sql.catalyst.expressions.Coalesce;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.If;
import org.apache.spark.sql.catalyst.expressions.IsNotNull;
import org.apache.spark.sql.catalyst.expressions.IsNull;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.execution.ColumnarRule;
import org.apache.spark.sql.execution.FilterExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.joins.BaseJoinExec;
import scala.runtime.AbstractFunction1;

/**
 * Keeps a row from our functions under the plugin, if a condition keeps it from them on the CPU.
 *
 * <p>The plugin evaluates every condition of a CASE and every argument of COALESCE on all rows. So
 * it does a call that a filter repeats, and its AND goes on after a NULL. Only the branches of an
 * IF are sure to get their own rows, so each of those becomes an IF.
 */
final class Guards extends ColumnarRule {
  /**
   * Its CASEs and COALESCEs, which may be the keys of a shuffle, and so must change before that.
   */
  static LogicalPlan kept(LogicalPlan operator) {
    return operator.transformExpressions(Reflection.total(Guards::ofChoice));
  }

  /** Conditions change last, once Spark has found its partition filters and joins in them. */
  @Override
  public Rule<SparkPlan> preColumnarTransitions() {
    return new Rule<>() {
      @Override
      public SparkPlan apply(SparkPlan plan) {
        return Settings.usesGpuTwins()
            ? plan.transformUp(Reflection.total(Guards::ofItsCondition))
            : plan;
      }
    };
  }

  private static SparkPlan ofItsCondition(SparkPlan operator) {
    Expression condition =
        operator instanceof FilterExec
            ? ((FilterExec) operator).condition()
            : operator instanceof BaseJoinExec && ((BaseJoinExec) operator).condition().isDefined()
                ? ((BaseJoinExec) operator).condition().get()
                : null;
    if (!(condition instanceof And) || !callsOurs(condition)) {
      return operator;
    }
    return operator.mapExpressions(
        new AbstractFunction1<>() {
          @Override
          public Expression apply(Expression part) {
            return part == condition ? ofConjuncts(Calls.conjuncts(part)) : part;
          }
        });
  }

  /**
   * Spark's filter tests for NULL first, wherever it says so, and takes its columns' types from
   * that.
   */
  private static Expression ofConjuncts(List<Expression> conjuncts) {
    List<Expression> presence =
        conjuncts.stream()
            .filter(
                one -> one instanceof IsNotNull && ((IsNotNull) one).child() instanceof Attribute)
            .collect(toList());
    conjuncts.removeAll(presence);
    Expression passed = presence.stream().reduce(And::new).orElse(null);
    for (Expression next : conjuncts) {
      passed =
          passed == null
              ? next
              : callsOurs(next)
                  ? new If(passed, next, Literal.FalseLiteral())
                  : new And(passed, next);
    }
    presence.add(passed);
    return presence.stream().reduce(And::new).orElseThrow();
  }

  private static Expression ofChoice(Expression whole) {
    if (whole instanceof CaseWhen) {
      return ofCase(whole, Reflection.children(whole));
    }
    return whole instanceof Coalesce ? ofCoalesce(whole, Reflection.children(whole)) : whole;
  }

  /** Its parts are each condition and its value, and then perhaps the value for ELSE. */
  private static Expression ofCase(Expression whole, List<Expression> parts) {
    int paired = parts.size() & ~1;
    boolean isGuarded = false;
    for (int at = 2; at < paired; at += 2) {
      isGuarded |= callsOurs(parts.get(at));
    }
    if (!isGuarded) {
      return whole;
    }
    Expression rest =
        paired < parts.size() ? parts.get(paired) : new Literal(null, whole.dataType());
    for (int at = paired - 2; at >= 0; at -= 2) {
      rest = new If(parts.get(at), parts.get(at + 1), rest);
    }
    return rest;
  }

  /** The arguments before ours are evaluated twice. */
  private static Expression ofCoalesce(Expression whole, List<Expression> parts) {
    for (int at = 1; at < parts.size() && parts.get(at - 1).deterministic(); at++) {
      if (callsOurs(parts.get(at))) {
        Expression before = coalesce(parts.subList(0, at));
        return new If(new IsNull(before), coalesce(parts.subList(at, parts.size())), before);
      }
    }
    return whole;
  }

  private static Expression coalesce(List<Expression> parts) {
    return parts.size() == 1
        ? parts.get(0)
        : Reflection.construct(Coalesce.class, Reflection.toScala(parts));
  }

  private static boolean callsOurs(Expression expression) {
    return Udf.callOf(expression) != null
        || SparksOwn.standsBehind(expression)
        || Reflection.<Expression>children(expression).stream().anyMatch(Guards::callsOurs);
  }
}
