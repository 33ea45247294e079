package io.twinudf.udf;

import io.twinudf.catalyst.Calls;
import io.twinudf.catalyst.Reflection;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.execution.SparkPlan;

/** A projection that works out arguments, so that the calls' own operator reads only columns. */
final class Arguments {
  private final SparkPlan child;
  private final List<NamedExpression> columns;
  private final List<Expression> computed;

  Arguments(SparkPlan child) {
    this.child = child;
    columns = Reflection.output(child);
    computed = Reflection.output(child);
  }

  List<Expression> columnsOf(List<Expression> arguments) {
    List<Expression> found = new ArrayList<>();
    for (Expression argument : arguments) {
      int at = Planning.indexOf(argument, computed);
      if (at < 0) {
        at = computed.size();
        computed.add(argument);
        columns.add(Calls.named(argument, "argument" + at));
      }
      found.add(columns.get(at).toAttribute());
    }
    return found;
  }

  SparkPlan plan() {
    return columns.size() > Reflection.output(child).size()
        ? Planning.project(columns, child)
        : child;
  }
}
