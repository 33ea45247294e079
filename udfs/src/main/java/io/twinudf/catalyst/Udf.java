package io.twinudf.catalyst;

import io.twinudf.Call;
import io.twinudf.Columnar;
import io.twinudf.adapters.Values;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.types.DataType;
import scala.Function1;
import scala.Function2;

/** A call as the function of a ScalaUDF. */
interface Udf extends Columnar {
  Call call();

  @Override
  default String functionName() {
    return call().name();
  }

  @Override
  default Call resolve(List<DataType> types) {
    return call();
  }

  static Expression expression(Call call, List<Expression> children) {
    Udf function = children.size() == 1 ? new Unary(call) : new Binary(call);
    return Calls.scalaUdf(call.name(), function, call.resultType(), children, true);
  }

  /** For one child. */
  record Unary(Call call) implements Udf, Function1<Object, Object> {
    @Override
    public Object apply(Object a) {
      return Values.evaluate(call, a);
    }
  }

  /** For two children. */
  record Binary(Call call) implements Udf, Function2<Object, Object, Object> {
    @Override
    public Object apply(Object a, Object b) {
      return Values.evaluate(call, a, b);
    }
  }
}
