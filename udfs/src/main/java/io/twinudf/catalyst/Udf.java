package io.twinudf.catalyst;

import io.twinudf.Call;
import io.twinudf.Columnar;
import io.twinudf.adapters.Values;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.types.DataType;
import scala.Function1;
import scala.Function2;
import scala.Function3;
import scala.Function4;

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
    Udf function =
        switch (children.size()) {
          case 1 -> new Unary(call);
          case 2 -> new Binary(call);
          case 3 -> new Ternary(call);
          default -> new Quaternary(call);
        };
    return Calls.scalaUdf(call.name(), function, call.resultType(), children, true);
  }

  /** For one child. */
  record Unary(Call call) implements Udf, Function1<Object, Object> {
    @Override
    public Object apply(Object a) {
      return Values.evaluateKeepingBytes(call, a);
    }
  }

  /** For two children. */
  record Binary(Call call) implements Udf, Function2<Object, Object, Object> {
    @Override
    public Object apply(Object a, Object b) {
      return Values.evaluateKeepingBytes(call, a, b);
    }
  }

  /** For three children. */
  record Ternary(Call call) implements Udf, Function3<Object, Object, Object, Object> {
    @Override
    public Object apply(Object a, Object b, Object c) {
      return Values.evaluateKeepingBytes(call, a, b, c);
    }
  }

  /** For four children. */
  record Quaternary(Call call) implements Udf, Function4<Object, Object, Object, Object, Object> {
    @Override
    public Object apply(Object a, Object b, Object c, Object d) {
      return Values.evaluateKeepingBytes(call, a, b, c, d);
    }
  }
}
