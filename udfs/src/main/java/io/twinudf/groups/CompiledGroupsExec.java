package io.twinudf.groups;

import io.twinudf.catalyst.Reflection;
import io.twinudf.catalyst.UnaryOperatorExec;
import java.util.List;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeSet;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.plans.physical.Distribution;
import org.apache.spark.sql.catalyst.plans.physical.Partitioning;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.types.StructType;
import scala.collection.immutable.Seq;

/**
 * Takes the place of Spark's operator for aggregates, windows or functions of batches. It asks the
 * same of its child, so that each group has its rows in the same order.
 */
public final class CompiledGroupsExec extends UnaryOperatorExec {
  private static final long serialVersionUID = 1;

  private final GroupPrograms twins;

  /**
   * @param columns a Seq of the calls, for {@code explain}
   */
  public CompiledGroupsExec(Object columns, Object twins, SparkPlan child) {
    super(columns, twins, child);
    this.twins = (GroupPrograms) twins;
  }

  private SparkPlan python() {
    return Reflection.withChildren(twins.python, List.of(child));
  }

  private <T> Seq<T> ofPython(String property) {
    return Reflection.toScala(Reflection.fromScala(Reflection.call(python(), property)));
  }

  @Override
  public Seq<Attribute> output() {
    return Reflection.toScala(twins.output);
  }

  @Override
  public AttributeSet producedAttributes() {
    return outputSet();
  }

  @Override
  public Seq<Distribution> requiredChildDistribution() {
    return ofPython("requiredChildDistribution");
  }

  @Override
  public Seq<scala.collection.Seq<SortOrder>> requiredChildOrdering() {
    return ofPython("requiredChildOrdering");
  }

  @Override
  public Seq<SortOrder> outputOrdering() {
    return twins.python == null ? Reflection.toScala(List.of()) : ofPython("outputOrdering");
  }

  @Override
  public Partitioning outputPartitioning() {
    return child.outputPartitioning();
  }

  @Override
  public RDD<InternalRow> doExecute() {
    GroupPrograms taken = twins;
    List<Attribute> input = Reflection.output(child);
    StructType output = schema();
    SparkSession session = (SparkSession) Reflection.call(this, "session");
    SparkOperator python = new SparkOperator(session, twins.python, input);
    return mapPartitions(rows -> new GroupsTask(rows, taken, python, input, output));
  }

  @Override
  protected SparkPlan withChild(SparkPlan child) {
    return new CompiledGroupsExec(columns, twins, child);
  }
}
