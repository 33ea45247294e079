package io.twinudf.functions.features;

import java.util.Arrays;
import java.util.function.IntFunction;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.Platform;

/** Structs as UnsafeRows end to end, so that reading one takes one cache miss and boxes nothing. */
final class FixedWidthRows implements IntFunction<Object> {
  private final int fields;
  private final int rowBytes;
  private final long[] words;

  FixedWidthRows(PackedColumn column, StructType type) {
    fields = type.size();
    rowBytes = UnsafeRow.calculateBitSetWidthInBytes(fields) + Long.BYTES * fields;
    words = new long[Math.multiplyExact(rowBytes / Long.BYTES, column.rows)];
    IntFunction<Object> rows = column.reader(type, false);
    UnsafeProjection toUnsafe = UnsafeProjection.create(type);
    for (int row = 0; row < column.rows; row++) {
      toUnsafe.apply((InternalRow) rows.apply(row)).writeToMemory(words, offsetOf(row));
    }
  }

  static boolean canHold(StructType type) {
    return Arrays.stream(type.fields()).allMatch(x -> UnsafeRow.isFixedLength(x.dataType()));
  }

  private long offsetOf(int row) {
    return Platform.LONG_ARRAY_OFFSET + (long) rowBytes * row;
  }

  @Override
  public Object apply(int row) {
    UnsafeRow view = new UnsafeRow(fields);
    view.pointTo(words, offsetOf(row), rowBytes);
    return view;
  }
}
