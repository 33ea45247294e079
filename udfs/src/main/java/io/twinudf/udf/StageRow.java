package io.twinudf.udf;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;

import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.codegen.CodeGenerator;
import org.apache.spark.sql.catalyst.expressions.codegen.ExprCode;
import org.apache.spark.sql.catalyst.expressions.codegen.FalseLiteral$;
import org.apache.spark.sql.catalyst.expressions.codegen.JavaCode;
import org.apache.spark.sql.types.DataType;

/**
 * How a row passes from one generated method to the next.
 *
 * <p>Spark's own way is two parameters for each column, but HotSpot does not optimize a method
 * whose parameters and those of a call in it come to about 70. So numbers pass in fields. Objects
 * are parameters up to a limit, since the collector makes it dear to store one.
 */
final class StageRow {
  private static final int MOST_PARAMETERS = 12;

  private final StageClass stage;
  private final List<Column> columns = new ArrayList<>();
  private int parameters;

  StageRow(StageClass stage) {
    this.stage = stage;
  }

  private final class Column {
    final String type;
    final boolean isPrimitive, nullable;

    /** Its local variables, in every method that takes it. */
    final ExprCode variable;

    /** Null for a parameter, and the second also where a null value says the same. */
    final String field, nullField;

    Column(DataType dataType, boolean nullable) {
      this.nullable = nullable;
      type = CodeGenerator.javaType(dataType);
      isPrimitive = CodeGenerator.isPrimitiveType(dataType);
      variable =
          ExprCode.apply(
              nullable ? JavaCode.isNullVariable(stage.name("isNull")) : FalseLiteral$.MODULE$,
              JavaCode.variable(stage.name("value"), dataType));
      field = isPrimitive || parameters++ >= MOST_PARAMETERS ? stage.field(type, "column") : null;
      nullField = isPrimitive && nullable ? stage.field("boolean", "columnIsNull") : null;
    }

    String passed(ExprCode from) {
      return isPrimitive || !nullable
          ? from.value().toString()
          : String.format("(%s) ? (%s) null : %s", from.isNull(), type, from.value());
    }
  }

  void add(DataType type, boolean nullable) {
    columns.add(new Column(type, nullable));
  }

  /** Spark changes an ExprCode as it uses it, so these are copies. */
  ExprCode variable(int ordinal) {
    ExprCode variable = columns.get(ordinal).variable;
    return ExprCode.apply(variable.isNull(), variable.value());
  }

  /** Makes a method in whose body the {@link #variable}s of these columns have their values. */
  String method(String name, List<BoundReference> taken, String body) {
    List<String> declared = new ArrayList<>();
    StringBuilder code = new StringBuilder();
    for (Column column : columnsOf(taken)) {
      String declaration = column.type + " " + column.variable.value();
      if (column.field == null) {
        declared.add(declaration);
      } else {
        code.append(String.format("%s = %s;\n", declaration, column.field));
      }
      if (column.nullable) {
        String isNull =
            column.isPrimitive ? column.nullField : column.variable.value() + " == null";
        code.append(String.format("boolean %s = %s;\n", column.variable.isNull(), isNull));
      }
    }
    return stage.method(name, String.join(", ", declared), code + body);
  }

  /** Statements that give a column a value, and declare its variable if it is a parameter. */
  String set(int ordinal, ExprCode from) {
    Column column = columns.get(ordinal);
    String target =
        column.field == null ? column.type + " " + column.variable.value() : column.field;
    String code = String.format("%s = %s;\n", target, column.passed(from));
    return column.nullField == null
        ? code
        : code + String.format("%s = %s;\n", column.nullField, from.isNull());
  }

  /** A call of such a method. Each column has been {@link #set}, or taken by the caller. */
  String call(String method, List<BoundReference> taken) {
    return columnsOf(taken).stream()
        .filter(column -> column.field == null)
        .map(column -> column.variable.value().toString())
        .collect(joining(", ", method + "(", ");\n"));
  }

  /** A plan may have one column twice. */
  private List<Column> columnsOf(List<BoundReference> taken) {
    return taken.stream().map(one -> columns.get(one.ordinal())).distinct().collect(toList());
  }
}
