package io.twinudf.udf;

import static java.util.stream.Collectors.toList;

import io.twinudf.catalyst.Reflection;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.codegen.CodeGenerator;
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenContext;
import org.apache.spark.sql.catalyst.expressions.codegen.EmptyBlock$;
import org.apache.spark.sql.catalyst.expressions.codegen.ExprCode;
import org.apache.spark.sql.catalyst.expressions.codegen.GenerateUnsafeProjection$;
import org.apache.spark.sql.catalyst.expressions.codegen.JavaCode;
import org.apache.spark.sql.types.DataType;

/**
 * The part of a stage's generated code that is a {@link CompiledUdfExec}'s. While its {@link
 * Backlog} is empty a row goes straight on to the next operator.
 *
 * <p>A stage returns to its reader after each row that it gives, and is then entered again from the
 * top. So the backlog is drained a row at a time, before any more are read.
 */
final class StageCode {
  private static final String FUNCTIONS = "java.util.function.";

  private final CodegenContext context;
  private final StageClass stage;
  private final RowLayout shape;

  /** The input's columns, and then the results. */
  private final StageRow row;

  private final List<BoundReference> input = new ArrayList<>(), output;
  private final String backlog, isDone, emit, drain, compute;

  StageCode(
      CodegenContext context, CompiledUdfExec operator, List<Attribute> given, RowLayout shape) {
    this.context = context;
    this.shape = shape;
    stage = new StageClass(context);
    row = new StageRow(stage);
    for (Attribute column : given) {
      input.add(new BoundReference(input.size(), column.dataType(), column.nullable()));
      row.add(column.dataType(), column.nullable());
    }
    shape.sites().forEach(site -> row.add(site.result, true));
    output = shape.output();

    String maker = context.addReferenceObj("shape", shape, FUNCTIONS + "Supplier");
    backlog = stage.field("java.util.Iterator", "backlog", maker + ".get()");
    isDone = stage.field("Boolean", "isDone", "Boolean.FALSE");
    emit = emitting(operator);
    drain = draining();
    compute = computing(holding());
  }

  /** The next operator's code, which is needed in two places and can be generated only once. */
  private String emitting(CompiledUdfExec operator) {
    List<ExprCode> variables =
        output.stream().map(column -> row.variable(column.ordinal())).collect(toList());
    Object body =
        Reflection.call(operator, "consume", context, Reflection.toScala(variables), null);
    return row.method("emit", output, (String) body);
  }

  private String draining() {
    String held = stage.name("row");
    context.INPUT_ROW_$eq(held);
    Reflection.call(context, "currentVars_$eq", (Object) null);
    StringBuilder code = new StringBuilder();
    code.append(String.format("while (!shouldStop() && %s.hasNext()) {\n", backlog));
    code.append(String.format("InternalRow %s = (InternalRow) %s.next();\n", held, backlog));
    for (int at = 0; at < output.size(); at++) {
      BoundReference column = output.get(at);
      if (output.indexOf(column) == at) {
        ExprCode read =
            new BoundReference(at, column.dataType(), column.nullable()).genCode(context);
        code.append(read.code()).append("\n").append(row.set(column.ordinal(), read));
      }
    }
    return stage.method("drain", "", code + row.call(emit, output) + "}");
  }

  private ExprCode asUnsafeRow(List<BoundReference> columns) {
    readTheRow();
    Object values = Reflection.toScala(columns);
    return (ExprCode)
        Reflection.call(GenerateUnsafeProjection$.MODULE$, "createCode", context, values, false);
  }

  /** Gives a site's arguments to its {@link BatchRecorder}, which decides the program's own. */
  private String recording(int site, ExprCode struct) {
    String made =
        String.format("((Object[]) ((%sSupplier) %s).get())[%d]", FUNCTIONS, backlog, site);
    String recorder = stage.field(FUNCTIONS + "Predicate", "recorder", made);
    List<BoundReference> arguments = shape.arguments().get(site);
    ExprCode copy = asUnsafeRow(arguments);
    return String.format(
        "\n%s\n%s.setBoolean(%d, %s.test(%s));",
        copy.code(),
        struct.value(),
        shape.sites().get(site).batching().flag,
        recorder,
        copy.value());
  }

  /** Adds a row to the backlog. */
  private String holding() {
    ExprCode copy = asUnsafeRow(output);
    String add = String.format("((%sConsumer) %s).accept(%s);", FUNCTIONS, backlog, copy.value());
    return row.method("hold", output, String.join("\n", copy.code() + "", add, drain + "();"));
  }

  private String computing(String hold) {
    StringBuilder code = new StringBuilder();
    for (int site = 0; site < shape.sites().size(); site++) {
      String made = String.format("((%sIntFunction) %s).apply(%d)", FUNCTIONS, backlog, site);
      String twin = stage.field(FUNCTIONS + "Function", "twin", made), found = stage.name("found");
      readTheRow();
      ExprCode arguments = shape.argumentsAsStruct(site).genCode(context);
      code.append(arguments.code());
      if (shape.sites().get(site).batching() != null) {
        code.append(recording(site, arguments));
      }
      code.append(String.format("\nObject %s = %s.apply(%s);\n", found, twin, arguments.value()));
      code.append(row.set(input.size() + site, unboxed(found, shape.sites().get(site).result)));
    }
    code.append(String.format("if (((%sBooleanSupplier) %s).getAsBoolean()) ", FUNCTIONS, backlog));
    code.append(row.call(hold, output)).append("else ").append(row.call(emit, output));
    return row.method("compute", input, code.toString());
  }

  private static ExprCode unboxed(String found, DataType type) {
    String value = String.format("((%s) %s)", CodeGenerator.boxedType(type), found);
    if (CodeGenerator.isPrimitiveType(type)) {
      String zero = CodeGenerator.defaultValue(type, false), name = CodeGenerator.javaType(type);
      value = String.format("(%s == null ? %s : %s.%sValue())", found, zero, value, name);
    }
    return ExprCode.apply(
        JavaCode.isNullExpression(found + " == null"), JavaCode.expression(value, type));
  }

  /** Makes the code of the next expressions read the row's variables. */
  private void readTheRow() {
    List<ExprCode> variables =
        IntStream.range(0, input.size() + shape.sites().size())
            .mapToObj(row::variable)
            .collect(toList());
    context.INPUT_ROW_$eq(null);
    Reflection.call(context, "currentVars_$eq", Reflection.toScala(variables));
  }

  String produce(String ofTheChild) {
    String drained = drain + "();\nif (shouldStop()) return;";
    return String.join(
        "\n",
        drained,
        String.format("if (!%s.booleanValue()) {", isDone),
        ofTheChild,
        isDone + " = Boolean.TRUE;",
        String.format("((Runnable) %s).run();", backlog),
        drained,
        "}");
  }

  /** The input's variables may still have the code that gives their values. */
  String consume(List<ExprCode> values) {
    StringBuilder code = new StringBuilder(), passing = new StringBuilder();
    for (int at = 0; at < values.size(); at++) {
      ExprCode value = values.get(at);
      code.append(value.code()).append("\n");
      value.code_$eq(EmptyBlock$.MODULE$);
      passing.append(row.set(at, value));
    }
    return code + "{\n" + passing + row.call(compute, input) + "}";
  }
}
