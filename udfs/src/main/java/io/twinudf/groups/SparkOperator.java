package io.twinudf.groups;

import io.twinudf.catalyst.Reflection;
import io.twinudf.catalyst.UnaryOperatorExec;
import io.twinudf.udf.Workers;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.function.UnaryOperator;
import org.apache.spark.Partition;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.plans.physical.UnknownPartitioning;
import org.apache.spark.sql.execution.RDDScanExec;
import org.apache.spark.sql.execution.SparkPlan;
import scala.Option;
import scala.collection.immutable.Seq;

/** One of Spark's own Python operators, which a task can run on rows of its choosing. */
public final class SparkOperator implements Serializable {
  private static final long serialVersionUID = 1;

  /** An RDD's chain of iterators is built in the thread that asks for it. */
  private static final ThreadLocal<Iterator<? extends InternalRow>> NEXT_INPUT =
      new ThreadLocal<>();

  private final RDD<InternalRow> rows;
  private final Partition only;

  /**
   * @param operator its child is not used
   */
  public SparkOperator(SparkSession session, SparkPlan operator, List<Attribute> input) {
    rows = Reflection.withChildren(operator, List.of(source(session, input))).execute();
    only = rows.partitions()[0];
  }

  /** A plan whose rows are those that {@link #run} is given. */
  public static SparkPlan source(SparkSession session, List<Attribute> columns) {
    RDD<InternalRow> rdd =
        JavaSparkContext.fromSparkContext(session.sparkContext())
            .parallelize(new ArrayList<>(List.of(0)), 1)
            .mapPartitions(unused -> Reflection.<Iterator<InternalRow>>cast(NEXT_INPUT.get()))
            .rdd();
    Object[] fields = {
      Reflection.toScala(columns),
      rdd,
      "twinudf",
      new UnknownPartitioning(0),
      Reflection.toScala(List.of()),
      Option.empty() // since Spark 4.0
    };
    return new Source(fields[0], rdd, Reflection.constructWithFirst(RDDScanExec.class, fields));
  }

  /** Gives the rows of its child's RDD, each of which the child would copy. */
  public static final class Source extends UnaryOperatorExec {
    private static final long serialVersionUID = 1;

    private final RDD<InternalRow> rows;

    public Source(Object columns, Object rows, SparkPlan child) {
      super(columns, rows, child);
      this.rows = Reflection.cast(rows);
    }

    @Override
    public Seq<Attribute> output() {
      return Reflection.toScala(Reflection.fromScala(columns));
    }

    @Override
    public RDD<InternalRow> doExecute() {
      return rows;
    }

    @Override
    protected SparkPlan withChild(SparkPlan child) {
      return new Source(columns, rows, child);
    }
  }

  /** The input's groups must be together. */
  public Iterator<InternalRow> run(
      Iterator<? extends InternalRow> input, UnaryOperator<InternalRow> change) {
    NEXT_INPUT.set(new Workers.Input(input));
    try {
      return Workers.output(rows.iterator(only, Workers.watchedAnew()), change);
    } finally {
      NEXT_INPUT.remove();
    }
  }
}
