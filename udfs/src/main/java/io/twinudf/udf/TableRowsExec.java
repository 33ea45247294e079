package io.twinudf.udf;

import io.twinudf.catalyst.Reflection;
import io.twinudf.catalyst.UnaryOperatorExec;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeSet;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.JoinedRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.execution.SparkPlan;
import scala.collection.immutable.Seq;

/**
 * Explodes its child's last column, in which NULL stands for the next of the {@link LongTables}.
 */
public final class TableRowsExec extends UnaryOperatorExec {
  private static final long serialVersionUID = 1;

  private final LongTables tables;

  /**
   * @param columns a Seq of some of the child's, and then the table's
   */
  public TableRowsExec(Object columns, Object tables, SparkPlan child) {
    super(columns, tables, child);
    this.tables = (LongTables) tables;
  }

  @Override
  public Seq<Attribute> output() {
    return Reflection.toScala(Reflection.fromScala(columns));
  }

  @Override
  public AttributeSet producedAttributes() {
    return outputSet();
  }

  @Override
  public RDD<InternalRow> doExecute() {
    LongTables waiting = tables;
    List<Expression> output = Reflection.fromScala(columns);
    List<Expression> joined = Reflection.output(child);
    int last = joined.size() - 1;
    joined.addAll(output.subList(output.size() - waiting.width(), output.size()));
    return mapPartitions(input -> new Task(input, last, waiting, output, joined));
  }

  @Override
  protected SparkPlan withChild(SparkPlan child) {
    return new TableRowsExec(columns, tables, child);
  }

  private static final class Task implements Iterator<InternalRow> {
    private final Iterator<InternalRow> input;
    private final int last;
    private final LongTables tables;
    private final UnsafeProjection projection;
    private final JoinedRow joined = new JoinedRow();
    private Iterator<InternalRow> table = Collections.emptyIterator();

    Task(
        Iterator<InternalRow> input,
        int last,
        LongTables tables,
        List<Expression> output,
        List<Expression> both) {
      this.input = input;
      this.last = last;
      this.tables = tables;
      Object[] fields = {Reflection.toScala(output), Reflection.toScala(both)};
      projection = Reflection.cast(Reflection.callStatic(UnsafeProjection.class, "create", fields));
    }

    @Override
    public boolean hasNext() {
      while (!table.hasNext() && input.hasNext()) {
        InternalRow row = input.next();
        joined.withLeft(row);
        table = row.isNullAt(last) ? tables.take() : rowsOf(row.getArray(last));
      }
      return table.hasNext();
    }

    private Iterator<InternalRow> rowsOf(ArrayData rows) {
      int width = tables.width();
      return IntStream.range(0, rows.numElements())
          .mapToObj(at -> rows.getStruct(at, width))
          .iterator();
    }

    @Override
    public InternalRow next() {
      hasNext();
      return projection.apply(joined.withRight(table.next()));
    }
  }
}
