package io.twinudf.udf;

import static java.util.stream.Collectors.toList;

import io.twinudf.catalyst.Reflection;
import io.twinudf.report.Entry;
import io.twinudf.report.Ledger;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.api.python.PythonFunction;
import org.apache.spark.api.python.SimplePythonFunction;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NamedArgumentExpression;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.PythonFuncExpression;
import org.apache.spark.sql.catalyst.expressions.PythonUDF;
import org.apache.spark.sql.types.DataType;

/**
 * One result of a Python operator. Spark runs {@code f(g(x))} as one function, with no conversion
 * in between.
 */
final class Chain {
  /** The innermost first. */
  private final List<PythonUDF> links;

  private final List<Expression> arguments;

  /** The names of the last arguments. */
  private final List<String> keywords;

  Chain(List<PythonUDF> links, List<Expression> arguments, List<String> keywords) {
    this.links = links;
    this.arguments = arguments;
    this.keywords = keywords;
  }

  List<PythonUDF> links() {
    return links;
  }

  List<Expression> arguments() {
    return arguments;
  }

  List<String> keywords() {
    return keywords;
  }

  static Chain of(PythonUDF udf) {
    List<PythonUDF> links = new ArrayList<>(List.of(udf));
    List<Expression> children = Reflection.children(udf);
    while (children.size() == 1 && children.get(0) instanceof PythonUDF) {
      links.add(0, (PythonUDF) children.get(0));
      children = Reflection.children(links.get(0));
    }
    List<Expression> arguments = new ArrayList<>();
    List<String> keywords = new ArrayList<>();
    for (Expression child : children) {
      if (child instanceof NamedArgumentExpression) {
        NamedArgumentExpression named = (NamedArgumentExpression) child;
        keywords.add(named.key());
        child = named.value();
      }
      arguments.add(child);
    }
    return new Chain(links, arguments, keywords);
  }

  /** Those of each in turn. */
  static List<Expression> argumentsOf(List<Chain> chains) {
    return chains.stream().flatMap(chain -> chain.arguments.stream()).collect(toList());
  }

  /** For an aggregate or a table function, which the compiler knows by its eval type. */
  static Chain standingFor(PythonFuncExpression function, DataType result, int evalType) {
    Expression call = (Expression) function;
    return of(
        Reflection.construct(
            PythonUDF.class,
            function.name(),
            function.func(),
            result,
            Reflection.toScala(Reflection.children(call)),
            evalType,
            function.udfDeterministic(),
            function.resultId()));
  }

  /** A call of another pickled function, in the same Python and with the same files. */
  PythonUDF besideIt(
      String name, byte[] command, DataType result, List<Expression> given, int evalType) {
    List<PythonFunction> like = functions();
    PythonFunction first = like.get(0);
    PythonFunction function =
        Reflection.construct(
            SimplePythonFunction.class,
            command,
            first.envVars(),
            like.stream().flatMap(f -> f.pythonIncludes().stream()).collect(toList()),
            first.pythonExec(),
            first.pythonVer(),
            like.stream().flatMap(f -> f.broadcastVars().stream()).collect(toList()),
            Reflection.call(first, "accumulator"));
    return Reflection.construct(
        PythonUDF.class,
        name,
        function,
        result,
        Reflection.toScala(given),
        evalType,
        last().udfDeterministic(),
        NamedExpression.newExprId());
  }

  /** The call itself, on its present arguments. */
  PythonUDF asACall() {
    List<Expression> given = new ArrayList<>();
    for (Expression argument : arguments) {
      String keyword = keywordOf(given.size());
      given.add(keyword == null ? argument : new NamedArgumentExpression(keyword, argument));
    }
    for (PythonUDF link : links) {
      given = List.of(Reflection.<Expression>withChildren(link, given));
    }
    return (PythonUDF) given.get(0);
  }

  Chain with(List<Expression> arguments) {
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
    return links.stream().map(PythonUDF::func).collect(toList());
  }

  List<FunctionState> known() {
    return functions().stream().map(FunctionState::of).collect(toList());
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
}
