package io.twinudf.catalyst;

import io.twinudf.Call;
import io.twinudf.Columnar;
import io.twinudf.Value;
import io.twinudf.adapters.Values;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.ScalaUDF;
import org.apache.spark.sql.types.DataType;
import scala.Function1;
import scala.Function2;
import scala.Function3;
import scala.Function4;

/** A call as the function of a ScalaUDF. */
public abstract class Udf extends Value implements Columnar {
  final Call call;

  Udf(Call call) {
    this.call = call;
  }

  @Override
  public String functionName() {
    return call.name();
  }

  @Override
  public Call resolve(List<DataType> types) {
    return call;
  }

  public static Expression expression(Call call, List<Expression> children) {
    Udf function = of(call, children.size());
    return Calls.scalaUdf(call.name(), function, call.resultType(), children, true);
  }

  /** That of an {@link #expression}, or null for any other. */
  static Call callOf(Expression expression) {
    Object function = expression instanceof ScalaUDF ? ((ScalaUDF) expression).function() : null;
    return function instanceof Udf ? ((Udf) function).call : null;
  }

  private static Udf of(Call call, int children) {
    switch (children) {
      case 1:
        return new Unary(call);
      case 2:
        return new Binary(call);
      case 3:
        return new Ternary(call);
      default:
        return new Quaternary(call);
    }
  }

  /** For one child. */
  private static final class Unary extends Udf implements Function1<Object, Object> {
    Unary(Call call) {
      super(call);
    }

    @Override
    public Object apply(Object a) {
      return Values.evaluateKeepingBytes(call, a);
    }
  }

  /** For two children. */
  private static final class Binary extends Udf implements Function2<Object, Object, Object> {
    Binary(Call call) {
      super(call);
    }

    @Override
    public Object apply(Object a, Object b) {
      return Values.evaluateKeepingBytes(call, a, b);
    }
  }

  /** For three children. */
  private static final class Ternary extends Udf
      implements Function3<Object, Object, Object, Object> {
    Ternary(Call call) {
      super(call);
    }

    @Override
    public Object apply(Object a, Object b, Object c) {
      return Values.evaluateKeepingBytes(call, a, b, c);
    }
  }

  /** For four children. */
  private static final class Quaternary extends Udf
      implements Function4<Object, Object, Object, Object, Object> {
    Quaternary(Call call) {
      super(call);
    }

    @Override
    public Object apply(Object a, Object b, Object c, Object d) {
      return Values.evaluateKeepingBytes(call, a, b, c, d);
    }
  }
}
