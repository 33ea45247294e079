package io.twinudf.udf;

import io.twinudf.catalyst.Calls;
import io.twinudf.catalyst.Reflection;
import io.twinudf.groups.SparkOperator;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.PythonUDTF;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.catalyst.util.GenericArrayData;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.types.StructType;
import scala.Option;

/** Runs a table function by the code of Spark's own operator. An answer is an array of rows. */
public final class TableCall implements Fallback {
  private static final long serialVersionUID = 1;

  private final SparkPlan operator;
  private final StructType arguments, ofRows;
  private final Object offsets;

  TableCall(SparkSession session, SparkPlan like, Chain chain) {
    PythonUDTF function = (PythonUDTF) like.productElement(0);
    // With no child and no arguments, no other part of the plan is sent along with it.
    Object none = Reflection.toScala(List.of());
    int children = function.productElement(3) instanceof Option ? 4 : 3;
    operator =
        Reflection.copy(
            like,
            Map.of(
                0,
                Reflection.<Expression>copy(function, Map.of(children, none)),
                3,
                SparkOperator.source(session, List.of())));
    arguments = Calls.typeOf(chain.arguments());
    ofRows = function.elementSchema();
    offsets = Workers.offsets(session, chain, chain.arguments());
  }

  int width() {
    return ofRows.size();
  }

  @Override
  public Iterator<InternalRow> answers(Iterator<? extends InternalRow> rows) {
    return answers(
        rows,
        table -> {
          List<InternalRow> copies = new ArrayList<>();
          table.forEachRemaining(row -> copies.add(row == null ? null : row.copy()));
          return new GenericArrayData(copies.toArray());
        });
  }

  /** With what {@code held} makes of a table's rows, each of which is valid until the next. */
  public Iterator<InternalRow> answers(
      Iterator<? extends InternalRow> rows, Function<Iterator<UnsafeRow>, Object> held) {
    UnsafeProjection copier = UnsafeProjection.create(ofRows);
    TaskContext task = Workers.watchedAnew();
    Object tables =
        Reflection.call(operator, "evaluate", offsets, new Workers.Input(rows), arguments, task);
    return Workers.output(
        tables,
        (scala.collection.Iterator<InternalRow> table) -> {
          Iterator<InternalRow> unsafe =
              Workers.output(table, (InternalRow row) -> row == null ? null : copier.apply(row));
          return new GenericInternalRow(new Object[] {held.apply(Reflection.cast(unsafe))});
        });
  }

  @Override
  public int batchSize() {
    return 1;
  }
}
