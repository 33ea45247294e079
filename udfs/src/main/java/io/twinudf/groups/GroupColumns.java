package io.twinudf.groups;

import io.twinudf.catalyst.Calls;
import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.execution.RowToColumnConverter;
import org.apache.spark.sql.execution.vectorized.OnHeapColumnVector;
import org.apache.spark.sql.execution.vectorized.WritableColumnVector;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.vectorized.ColumnarArray;

/** One twin's arguments for a group, as an array for each column. */
final class GroupColumns {
  private static final int FIRST_CAPACITY = 256;

  private final UnsafeProjection projection;
  private final RowToColumnConverter converter;
  private final WritableColumnVector[] columns;

  GroupColumns(List<Expression> arguments, List<Attribute> input) {
    projection = GroupEvaluator.projection(arguments, input);
    StructType type = Calls.typeOf(arguments);
    converter = new RowToColumnConverter(type);
    columns = OnHeapColumnVector.allocateColumns(FIRST_CAPACITY, type);
  }

  void fill(List<InternalRow> rows) {
    for (WritableColumnVector column : columns) {
      column.reset();
    }
    for (InternalRow row : rows) {
      converter.convert(projection.apply(row), columns);
    }
  }

  InternalRow slice(int start, int end) {
    Object[] arrays = new Object[columns.length];
    for (int at = 0; at < arrays.length; at++) {
      arrays[at] = new ColumnarArray(columns[at], start, Math.max(end - start, 0));
    }
    return new GenericInternalRow(arrays);
  }
}
