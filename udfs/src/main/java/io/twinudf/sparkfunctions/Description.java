package io.twinudf.sparkfunctions;

import static java.util.stream.Collectors.toList;

import io.twinudf.catalyst.Reflection;
import io.twinudf.service.Message;
import java.lang.reflect.Constructor;
import java.lang.reflect.Parameter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Pattern;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.LambdaFunction;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.NamedLambdaVariable;
import org.apache.spark.sql.catalyst.expressions.PlanExpression;
import org.apache.spark.sql.catalyst.expressions.WindowExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression;
import org.apache.spark.sql.catalyst.trees.TreeNode;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.ObjectType;
import org.apache.spark.unsafe.types.UTF8String;
import scala.Enumeration;
import scala.Option;
import scala.Product;
import scala.Tuple2;

/**
 * One expression, cut from its arguments, as spark_functions/expression.py reads it. Its constants
 * and lambdas stay in it, and each other argument becomes a numbered column.
 */
public final class Description {
  /** The settings that an expression may read as it runs. */
  private static final Pattern SETTINGS =
      Pattern.compile("spark\\.sql\\.(legacy|ansi|jsonGenerator|icu)\\..*");

  public final String key;

  /** The expressions that give its columns. */
  public final List<Expression> columns = new ArrayList<>();

  /** Spark's own expression, over a row of those columns. */
  public final Expression bound;

  private final Set<String> zones = new TreeSet<>();

  /** Those of the lambdas inside it. */
  private final List<ExprId> variables = new ArrayList<>();

  public Description(Expression whole, String key) {
    this.key = key;
    List<Expression> parts = Reflection.children(whole);
    for (int at = 0; at < parts.size(); at++) {
      parts.set(at, at == 0 && key.endsWith(")") ? cutBelow(parts.get(0)) : cut(parts.get(at)));
    }
    bound = Reflection.withChildren(whole, parts);
  }

  private Map<String, Object> withoutZones() {
    Map<String, String> settings = new TreeMap<>();
    SQLConf conf = SQLConf.get();
    for (Tuple2<String, String> set :
        Reflection.<Tuple2<String, String>>fromScala(conf.getAllConfs())) {
      if (SETTINGS.matcher(set._1()).matches()) {
        settings.put(set._1(), set._2());
      }
    }
    // The defaults of these differ by version.
    settings.put("spark.sql.ansi.enabled", String.valueOf(conf.ansiEnabled()));
    for (String key :
        List.of("spark.sql.legacy.timeParserPolicy", "spark.sql.files.supportSecondOffsetFormat")) {
      try {
        settings.put(key, conf.getConfString(key));
      } catch (NoSuchElementException e) {
        // This Spark does not have it.
      }
    }
    return new TreeMap<>(Map.of("key", key, "expression", described(bound), "settings", settings));
  }

  /** "Outer(Inner)" stands for an expression together with its first argument. Or null. */
  public static String keyOf(Expression expression, Set<String> keys) {
    List<Expression> parts = Reflection.children(expression);
    if (parts.isEmpty()) {
      return null;
    }
    String alone = Table.classOf(expression);
    String pair = alone + "(" + Table.classOf(parts.get(0)) + ")";
    return keys.contains(pair) ? pair : keys.contains(alone) ? alone : null;
  }

  /** Equal for two expressions that do the same to their columns. */
  String identity() {
    return Message.JSON.valueToTree(withoutZones()).toString();
  }

  /** With the rules of its time zones, which are the JVM's and may differ from Python's. */
  public Map<String, Object> facts() {
    Map<String, Object> all = withoutZones(), rules = new TreeMap<>();
    zones.forEach(zone -> rules.put(zone, Zones.described(zone)));
    all.put("zones", rules);
    return all;
  }

  /** {@code bound}, with other expressions for its columns. */
  static Expression filled(Expression bound, List<Expression> columns) {
    return bound.transformUp(
        Reflection.total(
            part ->
                part instanceof BoundReference
                    ? columns.get(((BoundReference) part).ordinal())
                    : part));
  }

  private Expression cutBelow(Expression node) {
    List<Expression> parts = Reflection.children(node);
    parts.replaceAll(this::cut);
    return Reflection.withChildren(node, parts);
  }

  private Expression cut(Expression part) {
    return part instanceof LambdaFunction
        ? insideALambda(part)
        : isConstant(part) ? part : column(part);
  }

  /** A part of a lambda is evaluated only for items that there are, so it stays inside. */
  private Expression insideALambda(Expression part) {
    if (part instanceof LambdaFunction) {
      Reflection.<NamedExpression>fromScala(Reflection.call(part, "arguments"))
          .forEach(variable -> variables.add(variable.exprId()));
    }
    boolean isOwn =
        part instanceof NamedLambdaVariable
            && variables.contains(((NamedLambdaVariable) part).exprId());
    if (isOwn || isConstant(part)) {
      return part;
    }
    List<Expression> parts = Reflection.children(part);
    if (part instanceof NamedLambdaVariable
        || part instanceof Attribute
        || part instanceof Literal
        || part instanceof AggregateExpression
        || part instanceof WindowExpression
        || part instanceof PlanExpression) {
      return column(part);
    }
    parts.replaceAll(this::insideALambda);
    return Reflection.withChildren(part, parts);
  }

  private Expression column(Expression part) {
    columns.add(part);
    return new BoundReference(columns.size() - 1, part.dataType(), true);
  }

  private static boolean isConstant(Expression part) {
    if (!(part instanceof Literal)) {
      return false;
    }
    Object value = ((Literal) part).value();
    return value == null || part.dataType() instanceof ObjectType || plain(value) != null;
  }

  private Map<String, Object> described(Expression node) {
    Map<String, Object> found = new TreeMap<>();
    found.put("class", Table.classOf(node));
    found.put(
        "type", node.dataType() instanceof ObjectType ? "\"object\"" : node.dataType().json());
    if (node instanceof BoundReference) {
      found.put("number", ((BoundReference) node).ordinal());
    } else if (node instanceof NamedLambdaVariable) {
      found.put("number", variables.indexOf(((NamedLambdaVariable) node).exprId()));
    } else if (node instanceof Literal && !(node.dataType() instanceof ObjectType)) {
      found.put("value", plain(((Literal) node).value()));
    } else {
      found.put("fields", fieldsOf(node instanceof Literal ? ((Literal) node).value() : node));
      found.put(
          "children",
          Reflection.<Expression>children(node).stream().map(this::described).collect(toList()));
    }
    return found;
  }

  /** Those of a case class that say what it does, by their names in Spark's source. */
  private Map<String, Object> fieldsOf(Object holder) {
    Map<String, Object> fields = new TreeMap<>();
    int count = holder instanceof Product ? ((Product) holder).productArity() : -1;
    Parameter[] names =
        Arrays.stream(holder.getClass().getConstructors())
            .map(Constructor::getParameters)
            .filter(all -> all.length == count)
            .findFirst()
            .orElse(new Parameter[0]);
    for (int at = 0; at < names.length; at++) {
      Object value = field(((Product) holder).productElement(at));
      if (value != null) {
        fields.put(names[at].getName(), value);
      }
    }
    for (String name : List.of("timeZoneId", "timezone")) {
      if (fields.get(name) instanceof String) {
        zones.add((String) fields.get(name));
      }
    }
    return fields;
  }

  /** Or null, for an argument or a value that JSON cannot hold. */
  private Object field(Object value) {
    if (value instanceof Option<?>) {
      return ((Option<?>) value).isEmpty() ? null : field(((Option<?>) value).get());
    }
    if (value instanceof scala.collection.Map<?, ?>) {
      Map<String, String> options = new TreeMap<>();
      Reflection.<Tuple2<?, ?>>fromScala(value)
          .forEach(pair -> options.put("" + pair._1(), "" + pair._2()));
      return options;
    }
    if (value instanceof Enumeration.Value || value instanceof Enum<?>) {
      return value.toString();
    }
    if (value instanceof Literal) { // which need not be among the children
      return plain(((Literal) value).value());
    }
    if (value instanceof TreeNode<?>
        || value instanceof scala.collection.Iterable<?>
        || value instanceof DataType) {
      return null;
    }
    return value instanceof Product ? fieldsOf(value) : plain(value);
  }

  /** Or null. A float goes as text, since JSON has no NaN. */
  private static Object plain(Object value) {
    if (value instanceof UTF8String) {
      return UTF8String.fromString(value.toString()).equals(value) ? value.toString() : null;
    }
    if (value instanceof Float || value instanceof Double) {
      return Double.toHexString(((Number) value).doubleValue());
    }
    if (value instanceof Decimal) {
      return ((Decimal) value).toJavaBigDecimal().toString();
    }
    if (value instanceof byte[]) {
      return Base64.getEncoder().encodeToString((byte[]) value);
    }
    return value instanceof Number || value instanceof Boolean || value instanceof String
        ? value
        : null;
  }
}
