package io.twinudf.groups;

import io.twinudf.compiled.HandOver;
import io.twinudf.compiled.Row;
import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;

/** For a function of data frames that works on each row alone: it gives one row or none for it. */
public final class FrameRows extends GroupEvaluator {
  /** Null if they are the input's columns as they are. */
  private final UnsafeProjection arguments;

  private FrameRows(List<Expression> columns, List<Attribute> input, List<Row> twins) {
    super(null, twins);
    arguments = columns.equals(input) ? null : projection(columns, input);
  }

  public static Maker of(List<Expression> columns) {
    return (input, twins) -> new FrameRows(columns, input, twins);
  }

  @Override
  List<InternalRow> evaluate(List<InternalRow> unit) {
    Object found = call(0, arguments == null ? unit.get(0) : arguments.apply(unit.get(0)));
    if (found == null) {
      return List.of();
    }
    return found instanceof HandOver ? null : List.of((InternalRow) found);
  }
}
