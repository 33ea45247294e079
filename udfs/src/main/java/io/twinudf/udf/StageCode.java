package io.twinudf.udf;

import static java.util.stream.Collectors.joining;

import io.twinudf.catalyst.Reflection;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.codegen.CodeGenerator;
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenContext;
import org.apache.spark.sql.catalyst.expressions.codegen.ExprCode;
import org.apache.spark.sql.catalyst.expressions.codegen.FalseLiteral$;
import org.apache.spark.sql.catalyst.expressions.codegen.GenerateUnsafeProjection$;
import org.apache.spark.sql.catalyst.expressions.codegen.JavaCode;
import org.apache.spark.sql.types.DataType;
import scala.runtime.AbstractFunction1;

/**
 * The part of a stage's generated code that is a {@link CompiledUdfExec}'s. While its {@link
 * Backlog} is empty a row goes straight on to the next operator.
 *
 * <p>A stage returns to its reader after each row that it gives, and is then entered again from the
 * top. So the backlog is drained a row at a time, before any more are read.
 */
final class StageCode {
  private static final String FUNCTIONS = "java.util.function.";
  private static final int MOST_PARAMETER_SLOTS = 254;

  private final CodegenContext context;
  private final Shape shape;
  private final String backlog, isDone, emit, drain;
  private final List<String> twins = new ArrayList<>();

  /** Whether a method can take a row of these, each with its null flag. */
  static boolean fits(List<Attribute> output) {
    return 3 * output.size() <= MOST_PARAMETER_SLOTS;
  }

  StageCode(CodegenContext context, CompiledUdfExec operator, Shape shape) {
    this.context = context;
    this.shape = shape;
    String maker = context.addReferenceObj("shape", shape, FUNCTIONS + "Supplier");
    backlog = field("java.util.Iterator", "backlog", "%s.get()".formatted(maker));
    isDone = field("Boolean", "isDone", "Boolean.FALSE");
    for (int site = 0; site < shape.sites().size(); site++) {
      String twin = "((%sIntFunction) %s).apply(%d)".formatted(FUNCTIONS, backlog, site);
      twins.add(field(FUNCTIONS + "Function", "twin", twin));
    }
    List<Attribute> output = Reflection.output(operator);
    emit = emitting(operator, output);
    drain = draining(output);
  }

  private String field(String type, String name, String value) {
    UnaryOperator<String> start = field -> "%s = (%s) %s;".formatted(field, type, value);
    return context.addMutableState(
        type,
        name,
        new AbstractFunction1<>() {
          @Override
          public String apply(String field) {
            return start.apply(field);
          }
        },
        true, // a field of its own
        true); // with a fresh name
  }

  private String method(String name, String parameters, String body) {
    String fresh = context.freshName(name);
    String text = "private void %s(%s) throws java.io.IOException {\n%s\n}";
    return context.addNewFunction(fresh, text.formatted(fresh, parameters, body), false);
  }

  /** The next operator's code, which is needed in two places and can be generated only once. */
  private String emitting(CompiledUdfExec operator, List<Attribute> output) {
    List<String> parameters = new ArrayList<>();
    List<ExprCode> variables = new ArrayList<>();
    for (Attribute column : output) {
      ExprCode made = variable(column.dataType(), column.nullable());
      parameters.add(CodeGenerator.javaType(column.dataType()) + " " + made.value());
      parameters.add("boolean " + (column.nullable() ? made.isNull() : context.freshName("no")));
      variables.add(made);
    }
    Object body =
        Reflection.call(operator, "consume", context, Reflection.toScala(variables), null);
    return method("emit", String.join(", ", parameters), (String) body);
  }

  private String draining(List<Attribute> output) {
    String row = context.freshName("row");
    context.INPUT_ROW_$eq(row);
    Reflection.call(context, "currentVars_$eq", (Object) null);
    List<ExprCode> read = new ArrayList<>();
    for (Attribute column : output) {
      read.add(
          new BoundReference(read.size(), column.dataType(), column.nullable()).genCode(context));
    }
    String code = read.stream().map(column -> column.code().toString()).collect(joining("\n"));
    return method(
        "drain",
        "",
        """
        while (!shouldStop() && %1$s.hasNext()) {
          InternalRow %2$s = (InternalRow) %1$s.next();
          %3$s
          %4$s
        }"""
            .formatted(backlog, row, code, emitted(read)));
  }

  private ExprCode variable(DataType type, boolean nullable) {
    return ExprCode.apply(
        nullable ? JavaCode.isNullVariable(context.freshName("isNull")) : FalseLiteral$.MODULE$,
        JavaCode.variable(context.freshName("value"), type));
  }

  private String emitted(List<ExprCode> row) {
    return row.stream()
        .map(column -> column.value() + ", " + column.isNull())
        .collect(joining(", ", emit + "(", ");"));
  }

  String produce(String ofTheChild) {
    return """
        %1$s();
        if (shouldStop()) return;
        if (!%2$s.booleanValue()) {
          %3$s
          %2$s = Boolean.TRUE;
          ((Runnable) %4$s).run();
          %1$s();
          if (shouldStop()) return;
        }"""
        .formatted(drain, isDone, ofTheChild, backlog);
  }

  /** The input's variables have their values. */
  String consume(List<ExprCode> input) {
    StringBuilder code = new StringBuilder();
    List<ExprCode> row = new ArrayList<>(input);
    for (int site = 0; site < twins.size(); site++) {
      Reflection.call(context, "currentVars_$eq", Reflection.toScala(input));
      ExprCode arguments = shape.argumentsAsStruct(site).genCode(context);
      DataType type = shape.sites().get(site).result;
      ExprCode result = variable(type, true);
      code.append(
          """
          %1$s
          Object %2$s = %3$s.apply(%4$s);
          boolean %5$s = %2$s == null;
          %6$s %7$s = %8$s;
          if (!%5$s) %7$s = (%9$s) %2$s;
          """
              .formatted(
                  arguments.code(),
                  context.freshName("found"),
                  twins.get(site),
                  arguments.value(),
                  result.isNull(),
                  CodeGenerator.javaType(type),
                  result.value(),
                  CodeGenerator.defaultValue(type, false),
                  CodeGenerator.boxedType(type)));
      row.add(result);
    }
    Reflection.call(context, "currentVars_$eq", Reflection.toScala(row));
    Object columns = Reflection.toScala(shape.output());
    ExprCode copy =
        (ExprCode)
            Reflection.call(
                GenerateUnsafeProjection$.MODULE$, "createCode", context, columns, false);
    List<ExprCode> output = shape.output().stream().map(bound -> row.get(bound.ordinal())).toList();
    return code
        + """
        if (((%1$sBooleanSupplier) %2$s).getAsBoolean()) {
          %3$s
          ((%1$sConsumer) %2$s).accept(%4$s);
          %5$s();
        } else {
          %6$s
        }"""
            .formatted(FUNCTIONS, backlog, copy.code(), copy.value(), drain, emitted(output));
  }
}
