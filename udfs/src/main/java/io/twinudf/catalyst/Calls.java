package io.twinudf.catalyst;

import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.CreateNamedStruct;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.Literal$;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.ScalaUDF;
import org.apache.spark.sql.catalyst.expressions.objects.Invoke;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.ObjectType;
import org.apache.spark.sql.types.StructType;
import scala.Option;

/** The expressions that call our code, and those around them. */
public final class Calls {
  private Calls() {}

  /** The one expression that the plugin runs our kernels in. */
  public static Expression scalaUdf(
      String name,
      Object function,
      DataType result,
      List<Expression> children,
      boolean deterministic) {
    return scalaUdf(name, function, result, children, deterministic, true);
  }

  public static Expression scalaUdf(
      String name,
      Object function,
      DataType result,
      List<Expression> children,
      boolean deterministic,
      boolean nullable) {
    return Reflection.construct(
        ScalaUDF.class,
        function,
        result,
        Reflection.toScala(children),
        Reflection.toScala(List.of()), // input encoders
        Option.empty(), // output encoder
        Option.apply(name),
        nullable,
        deterministic);
  }

  public static NamedExpression named(Expression value, String name) {
    return named(value, name, NamedExpression.newExprId());
  }

  public static NamedExpression named(Expression value, String name, ExprId id) {
    Object none = Reflection.toScala(List.of());
    return Reflection.construct(Alias.class, value, name, id, none, Option.empty(), none);
  }

  /** A new one, which may be NULL. */
  public static Attribute column(String name, DataType type) {
    return named(new Literal(null, type), name).toAttribute();
  }

  /** The outermost parts of these that are of a class. */
  public static <T> List<T> found(Class<T> kind, List<Expression> expressions) {
    List<T> found = new ArrayList<>();
    for (Expression expression : expressions) {
      found.addAll(
          kind.isInstance(expression)
              ? List.of(kind.cast(expression))
              : found(kind, Reflection.children(expression)));
    }
    return found;
  }

  public static List<Expression> conjuncts(Expression condition) {
    if (!(condition instanceof And)) {
      return new ArrayList<>(List.of(condition));
    }
    List<Expression> all = conjuncts(((And) condition).left());
    all.addAll(conjuncts(((And) condition).right()));
    return all;
  }

  /** That of their {@link #struct}, with every field nullable. */
  public static StructType typeOf(List<? extends Expression> arguments) {
    StructType type = new StructType();
    for (Expression argument : arguments) {
      type = type.add("_" + type.size(), argument.dataType());
    }
    return type;
  }

  /** Its fields are _0, _1 and so on. */
  public static Expression struct(List<? extends Expression> values) {
    List<Expression> fields = new ArrayList<>();
    for (Expression value : values) {
      fields.addAll(List.of(Literal$.MODULE$.apply("_" + fields.size() / 2), value));
    }
    return Reflection.construct(CreateNamedStruct.class, Reflection.toScala(fields));
  }

  /**
   * A generated call on Spark's internal values, which a ScalaUDF would convert. It names only a
   * JDK interface, so it compiles under a class loader that has not seen our jar.
   */
  public static Expression invoke(Object function, DataType result, List<Expression> children) {
    Class<?> type = children.size() == 1 ? Function.class : BiFunction.class;
    return Reflection.construct(
        Invoke.class,
        new Literal(function, new ObjectType(type)),
        "apply",
        result,
        Reflection.toScala(children),
        Reflection.toScala(List.of()), // expected types
        true, // null gives null
        true, // nullable
        true); // deterministic
  }
}
