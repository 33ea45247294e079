package io.twinudf.udf;

import static java.util.stream.Collectors.toList;

import io.twinudf.catalyst.Reflection;
import io.twinudf.catalyst.UnaryOperatorExec;
import java.util.List;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeSet;
import org.apache.spark.sql.catalyst.expressions.AttributeSet$;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenContext;
import org.apache.spark.sql.catalyst.expressions.codegen.ExprCode;
import org.apache.spark.sql.catalyst.plans.physical.Partitioning;
import org.apache.spark.sql.execution.CodegenSupport;
import org.apache.spark.sql.execution.SparkPlan;
import scala.collection.immutable.Seq;

/**
 * Compiled UDFs on the CPU. It adds their results to its child's rows, inside the code that Spark
 * generates for the stage.
 */
public final class CompiledUdfExec extends UnaryOperatorExec implements CodegenSupport {
  private static final long serialVersionUID = 1;

  /** Or null. */
  private final InOrderRunner inOrder;

  private transient CodegenSupport parent;
  private transient StageCode code;

  /**
   * @param columns as a projection has: the child's, and then those of {@link CallSite#as}
   */
  public CompiledUdfExec(Object columns, Object inOrder, SparkPlan child) {
    super(columns, inOrder, child);
    this.inOrder = (InOrderRunner) inOrder;
  }

  private RowLayout shape() {
    return RowLayout.of(Reflection.fromScala(columns), Reflection.output(child));
  }

  @Override
  public Seq<Attribute> output() {
    List<NamedExpression> named = Reflection.fromScala(columns);
    return Reflection.toScala(named.stream().map(NamedExpression::toAttribute).collect(toList()));
  }

  @Override
  public Partitioning outputPartitioning() {
    return child.outputPartitioning();
  }

  @Override
  public Seq<SortOrder> outputOrdering() {
    return Reflection.toScala(Reflection.fromScala(Reflection.call(child, "outputOrdering")));
  }

  @Override
  public RDD<InternalRow> doExecute() {
    RowLayout shape = shape();
    InOrderRunner way = inOrder;
    return mapPartitions(rows -> way == null ? new Rows(shape, rows) : way.rows(shape, rows));
  }

  @Override
  public boolean supportCodegen() {
    return inOrder == null;
  }

  @Override
  public Seq<RDD<InternalRow>> inputRDDs() {
    return Reflection.toScala(Reflection.fromScala(Reflection.call(child, "inputRDDs")));
  }

  /** With all of them used, Spark would pass them as parameters: see {@link StageRow}. */
  @Override
  public AttributeSet usedInputs() {
    return AttributeSet$.MODULE$.empty();
  }

  @Override
  public String doProduce(CodegenContext context) {
    code = new StageCode(context, this, Reflection.output(child), shape());
    return code.produce(((CodegenSupport) child).produce(context, this));
  }

  @Override
  public String doConsume(
      CodegenContext context, scala.collection.Seq<ExprCode> input, ExprCode row) {
    return code.consume(Reflection.fromScala(input));
  }

  public String doConsume(CodegenContext context, Seq<ExprCode> input, ExprCode row) {
    return code.consume(Reflection.fromScala(input));
  }

  @Override
  public CodegenSupport parent() {
    return parent;
  }

  @Override
  public void parent_$eq(CodegenSupport parent) {
    this.parent = parent;
  }

  @Override
  protected SparkPlan withChild(SparkPlan child) {
    return new CompiledUdfExec(columns, inOrder, child);
  }
}
