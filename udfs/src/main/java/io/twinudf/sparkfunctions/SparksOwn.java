package io.twinudf.sparkfunctions;

import io.twinudf.catalyst.Reflection;
import io.twinudf.udf.CallSite;
import io.twinudf.udf.Fallback;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.CreateNamedStruct;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GetStructField;
import org.apache.spark.sql.catalyst.expressions.ScalaUDF;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import scala.Option;

/** Spark's own expression, which has the rows that its replacement hands over. */
public final class SparksOwn implements Fallback {
  private static final long serialVersionUID = 1;

  /** Over a row of the replacement's arguments. */
  private final Expression bound;

  SparksOwn(Expression bound) {
    this.bound = bound;
  }

  @Override
  public Iterator<InternalRow> answers(Iterator<? extends InternalRow> rows) {
    UnsafeProjection projection = UnsafeProjection.create(bound);
    projection.initialize(TaskContext.getPartitionId());
    return new Iterator<>() {
      @Override
      public boolean hasNext() {
        return rows.hasNext();
      }

      @Override
      public InternalRow next() {
        return projection.apply(rows.next());
      }
    };
  }

  @Override
  public int batchSize() {
    return 1;
  }

  /** Whether it is a compiled replacement that the plugin has not taken. */
  public static boolean standsBehind(Expression part) {
    Object function = part instanceof ScalaUDF ? ((ScalaUDF) part).function() : null;
    return function instanceof CallSite && ((CallSite) function).isBuiltIn();
  }

  /** What such a replacement has replaced. Any other expression stays as it is. */
  static Expression restored(Expression part) {
    if (!standsBehind(part)) {
      return part;
    }
    CallSite site = (CallSite) ((ScalaUDF) part).function();
    Expression struct = Reflection.<Expression>children(part).get(0);
    List<Expression> columns = new ArrayList<>();
    for (int at = 0; at < site.arguments.size(); at++) {
      columns.add( // the plugin's bridge may have the struct made on the GPU
          struct instanceof CreateNamedStruct
              ? Reflection.<Expression>children(struct).get(2 * at + 1)
              : new GetStructField(struct, at, Option.empty()));
    }
    return Description.filled(((SparksOwn) site.python).bound, columns);
  }
}
