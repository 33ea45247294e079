package io.twinudf.udf;

import io.twinudf.ColumnarProgram;
import io.twinudf.catalyst.Calls;
import io.twinudf.catalyst.Reflection;
import io.twinudf.compiled.HandOver;
import io.twinudf.compiled.Program;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.spark.sql.catalyst.CatalystTypeConverters$;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.ScalaUDF;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructType;
import scala.runtime.AbstractFunction1;

/**
 * One call of a compiled UDF in a plan: its twins, and Python for the rows that they hand over. It
 * is the function of a ScalaUDF of one struct, since that is what the plugin runs kernels in.
 */
public final class CallSite extends AbstractFunction1<Object, Object> implements ColumnarProgram {
  private static final long serialVersionUID = 1;

  public final String name;
  public final Program program;

  /** Null in an operator that calls Python itself. */
  public final Fallback python;

  public final StructType arguments;
  public final DataType result;

  /** On the driver. */
  public final transient Verdict verdict;

  /** Why it is not on the GPU, if that is of our choosing. */
  public final String noKernel;

  /** Whether a {@link Verifier} is to check its rows. */
  public final boolean verifies;

  /** Equal for sites whose fallbacks are. */
  private final Object functions;

  private final boolean mayRunTwice;

  CallSite(Chain chain, Verdict verdict, String noKernel, Fallback python, boolean verifies) {
    this.verifies = verifies;
    this.verdict = verdict;
    this.noKernel = noKernel;
    this.python = python;
    name = verdict.name();
    program = verdict.program();
    arguments = Calls.typeOf(chain.arguments());
    result = chain.last().dataType();
    functions = chain.functions();
    mayRunTwice = !verdict.has(Verdict.Trait.HAS_EFFECTS) && chain.last().deterministic();
  }

  private CallSite(
      String name,
      String identity,
      Program program,
      Fallback sparksOwn,
      StructType arguments,
      DataType result) {
    this.name = name;
    this.program = program;
    this.arguments = arguments;
    this.result = result;
    python = sparksOwn;
    functions = identity;
    verdict = new Verdict(name, List.of(), program, "", List.of(), Set.of(), null);
    noKernel = "";
    verifies = false;
    mayRunTwice = true;
  }

  /** A call that takes the place of {@code replaced}, one of Spark's own expressions. */
  public static Expression ofBuiltIn(
      String name,
      String identity,
      Program program,
      Fallback sparksOwn,
      List<Expression> columns,
      Expression replaced) {
    DataType result = replaced.dataType();
    CallSite site = new CallSite(name, identity, program, sparksOwn, Calls.typeOf(columns), result);
    return Calls.scalaUdf(
        name, site, result, List.of(Calls.struct(columns)), true, replaced.nullable());
  }

  /** Whether it stands for one of Spark's own expressions, and not for a Python function. */
  public boolean isBuiltIn() {
    return functions instanceof String;
  }

  /** Null unless it runs {@link InBatches}. */
  public Batching batching() {
    return python instanceof InBatches ? ((InBatches) python).batching : null;
  }

  /** The plugin runs a deterministic function again if memory runs out, side effects and all. */
  NamedExpression as(Attribute column, List<Expression> columns) {
    List<Expression> struct = List.of(Calls.struct(columns));
    Expression call = Calls.scalaUdf(name, this, result, struct, mayRunTwice);
    return Calls.named(call, column.name(), column.exprId());
  }

  /** The site of a column that {@link #as} made. */
  static Optional<CallSite> of(Object column) {
    Object call = column instanceof Alias ? ((Alias) column).child() : null;
    Object function = call instanceof ScalaUDF ? ((ScalaUDF) call).function() : null;
    return function instanceof CallSite && !((CallSite) function).isBuiltIn()
        ? Optional.of((CallSite) function)
        : Optional.empty();
  }

  /** The columns that such a column passes to its site. */
  static List<Expression> argumentsOf(Object column) {
    Expression struct = Reflection.<Expression>children(((Alias) column).child()).get(0);
    return new ArrayList<>(Reflection.fromScala(Reflection.call(struct, "valExprs")));
  }

  /**
   * For the plugin's CPU bridge, which has only a row at a time. Where the plugin leaves the whole
   * operator on the CPU, {@link CpuFallbackRule} sees to it that this is not called.
   */
  @Override
  public Object apply(Object struct) {
    CatalystTypeConverters$ converters = CatalystTypeConverters$.MODULE$;
    InternalRow row = (InternalRow) converters.createToCatalystConverter(arguments).apply(struct);
    Object found = program.code().newRow().evaluate(row);
    program.counts.onCpu.add(1L);
    if (found instanceof HandOver) {
      program.counts.handOver(((HandOver) found).cause);
      var answers = python.answers(List.of(row).iterator());
      InternalRow answer = answers.next();
      found = answer.isNullAt(0) ? null : InternalRow.copyValue(answer.get(0, result));
      answers.hasNext();
    }
    return converters.convertToScala(found, result);
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof CallSite
        && ((CallSite) other).program.equals(program)
        && ((CallSite) other).functions.equals(functions);
  }

  @Override
  public int hashCode() {
    return program.hashCode();
  }

  @Override
  public String toString() {
    return "compiled " + name;
  }
}
