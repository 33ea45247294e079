package io.twinudf.udf;

import io.twinudf.catalyst.Reflection;
import io.twinudf.report.Entry;
import io.twinudf.report.Ledger;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.api.python.PythonFunction;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NamedArgumentExpression;
import org.apache.spark.sql.catalyst.expressions.PythonUDF;
import org.apache.spark.sql.types.StructType;

/**
 * One result of a Python operator. Spark runs {@code f(g(x))} as one function, with no conversion
 * in between.
 *
 * @param links the innermost first
 * @param keywords the names of the last arguments
 */
record Chain(List<PythonUDF> links, List<Expression> arguments, List<String> keywords) {
  static Chain of(PythonUDF udf) {
    List<PythonUDF> links = new ArrayList<>(List.of(udf));
    List<Expression> children = Reflection.children(udf);
    while (children.size() == 1 && children.get(0) instanceof PythonUDF inner) {
      links.add(0, inner);
      children = Reflection.children(inner);
    }
    List<Expression> arguments = new ArrayList<>();
    List<String> keywords = new ArrayList<>();
    for (Expression child : children) {
      if (child instanceof NamedArgumentExpression named) {
        keywords.add(named.key());
        child = named.value();
      }
      arguments.add(child);
    }
    return new Chain(links, arguments, keywords);
  }

  /** Or null, if it is passed by position. */
  String keywordOf(int argument) {
    int at = argument - (arguments.size() - keywords.size());
    return at < 0 ? null : keywords.get(at);
  }

  PythonUDF last() {
    return links.get(links.size() - 1);
  }

  List<PythonFunction> functions() {
    return links.stream().map(PythonUDF::func).toList();
  }

  List<Known> known() {
    return functions().stream().map(Known::of).toList();
  }

  boolean isExplicit() {
    return known().stream().anyMatch(known -> known.isExplicit);
  }

  boolean isStrict() {
    return known().stream().allMatch(known -> known.isStrict);
  }

  Entry entry(Ledger ledger) {
    return ledger.entry(last().name(), last().func());
  }

  static StructType typeOf(List<? extends Expression> arguments) {
    StructType type = new StructType();
    for (Expression argument : arguments) {
      type = type.add("_" + type.size(), argument.dataType());
    }
    return type;
  }
}
