package io.twinudf.catalyst;

import io.twinudf.builtins.Replacer;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.CaseWhen;
import org.apache.spark.sql.catalyst.expressions.Coalesce;
import org.apache.spark.sql.catalyst.expressions.EqualNullSafe;
import org.apache.spark.sql.catalyst.expressions.EqualTo;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.If;
import org.apache.spark.sql.catalyst.expressions.IsNull;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.SubqueryExpression;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import scala.runtime.AbstractFunction1;

/**
 * Keeps a row from our functions under the plugin, if a condition keeps it from them on the CPU.
 *
 * <p>The plugin evaluates every condition of a CASE and every argument of COALESCE on all rows. So
 * it does a call that a filter repeats, and its AND goes on after a NULL. Only the branches of an
 * IF are sure to get their own rows, so each of those becomes an IF.
 */
final class Guards {
  private Guards() {}

  static LogicalPlan kept(LogicalPlan operator) {
    boolean isJoin = operator instanceof Join;
    if (isJoin || operator instanceof Filter) {
      operator =
          operator.mapExpressions(
              new AbstractFunction1<>() {
                @Override
                public Expression apply(Expression condition) {
                  return ofConjuncts(condition, new ArrayList<>(), isJoin);
                }
              });
    }
    return operator.transformExpressions(Reflection.total(Guards::ofChoice));
  }

  /** Each stays a conjunct, so that Spark still finds its partition filters and a join's keys. */
  private static Expression ofConjuncts(Expression part, List<Expression> before, boolean isJoin) {
    if (part instanceof And) {
      And and = (And) part;
      Expression left = ofConjuncts(and.left(), before, isJoin);
      return new And(left, ofConjuncts(and.right(), before, isJoin));
    }
    boolean isKey = isJoin && (part instanceof EqualTo || part instanceof EqualNullSafe);
    if (isKey || !callsOurs(part)) {
      if (!isKey && part.deterministic() && !SubqueryExpression.hasSubquery(part)) {
        before.add(part);
      }
      return part;
    }
    if (isGuarded(part) || SubqueryExpression.hasSubquery(part)) {
      return part;
    }
    Expression guard = before.stream().reduce(And::new).orElse(Literal.TrueLiteral());
    return new If(guard, part, Literal.FalseLiteral());
  }

  private static boolean isGuarded(Expression part) {
    return part instanceof If
        && ((If) part).falseValue().equals(Literal.FalseLiteral())
        && !callsOurs(((If) part).predicate());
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
        || Replacer.hasMade(expression)
        || Reflection.<Expression>children(expression).stream().anyMatch(Guards::callsOurs);
  }
}
