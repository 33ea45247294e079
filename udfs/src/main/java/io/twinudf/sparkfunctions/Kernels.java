package io.twinudf.sparkfunctions;

import static java.util.stream.Collectors.toList;

import io.twinudf.Catalogue;
import io.twinudf.Definition;
import io.twinudf.catalyst.Reflection;
import io.twinudf.catalyst.Udf;
import io.twinudf.functions.similarity.SparkLevenshtein;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GreaterThan;
import org.apache.spark.sql.catalyst.expressions.If;
import org.apache.spark.sql.catalyst.expressions.IsNull;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.objects.StaticInvoke;
import org.apache.spark.sql.types.DataTypes;

/** Those of Spark's functions whose replacements are hand-written kernels. */
final class Kernels {
  private static final Definition LEVENSHTEIN =
      Catalogue.LEVENSHTEIN.with(new SparkLevenshtein(-1));

  private Kernels() {}

  /** Our version of {@code expression}, or the expression itself. */
  static Expression replacement(Expression expression, String key) {
    Expression ours = ours(expression, Table.kernelOf(key), Reflection.children(expression));
    return ours == null ? expression : ours;
  }

  /** Or null. */
  private static Expression ours(Expression expression, String kernel, List<Expression> arguments) {
    List<Expression> first = arguments.subList(0, 1);
    // The last argument of a static call is a setting. For URLs in Spark 3.5, it is "UTF-8".
    boolean isOff = arguments.get(arguments.size() - 1).equals(Literal.FalseLiteral());
    if (kernel.startsWith("vector_")) {
      return SparkVectors.replacement(kernel, (StaticInvoke) expression, arguments);
    }
    Definition definition =
        Catalogue.ALL.stream().filter(one -> one.name().equals(kernel)).findFirst().orElseThrow();
    switch (kernel) {
      case "url_encode":
        return call(definition, first);
      case "url_decode":
        return call(isOff ? Catalogue.TRY_URL_DECODE : definition, first);
      case "base64":
        return call(definition.withOption(0, true, isOff ? "one" : "mime"), first);
      case "unbase64":
      case "unhex":
        return isStrict(expression) ? null : call(definition, first);
      case "levenshtein":
        return levenshtein(arguments);
      default: // its arguments are ours, options included
        return call(definition, arguments);
    }
  }

  /** As it is inside to_binary, which has checks and errors of its own. */
  private static boolean isStrict(Expression expression) {
    return (Boolean) Reflection.call(expression, "failOnError");
  }

  /** Spark's threshold may be a column, NULL or negative. */
  private static Expression levenshtein(List<Expression> arguments) {
    Expression distance = call(LEVENSHTEIN, arguments.subList(0, 2));
    if (arguments.size() == 2) {
      return distance;
    }
    Expression threshold = arguments.get(2);
    Object most = threshold instanceof Literal ? ((Literal) threshold).value() : null;
    if (most instanceof Integer && (int) most >= 0) {
      return call(LEVENSHTEIN, arguments);
    }
    if (!arguments.stream().allMatch(Expression::deterministic)) {
      return null; // each is evaluated twice below
    }
    return new If(
        new IsNull(threshold),
        threshold,
        new If(
            new GreaterThan(distance, threshold),
            new Literal(-1, DataTypes.IntegerType),
            distance));
  }

  /** Null if an option is not a literal yet, or is one that ours does not take. */
  private static Expression call(Definition definition, List<Expression> arguments) {
    int count = definition.parameters().size();
    for (int i = count; i < arguments.size(); i++) {
      if (!(arguments.get(i) instanceof Literal)) {
        return null;
      }
      Object value = ((Literal) arguments.get(i)).value();
      if (!definition.options().get(i - count).takes(value)) {
        return null;
      }
      definition = definition.withOption(i - count, true, value);
    }
    List<Expression> columns = arguments.subList(0, count);
    return Udf.expression(
        definition.resolve(columns.stream().map(Expression::dataType).collect(toList())), columns);
  }
}
