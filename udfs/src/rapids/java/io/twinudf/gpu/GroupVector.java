package io.twinudf.gpu;

import ai.rapids.cudf.HostColumnVectorCore;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarArray;
import org.apache.spark.sql.vectorized.ColumnarMap;
import org.apache.spark.unsafe.types.UTF8String;

/** One column of a batch's groups, read where it lies on the host, since a group may be huge. */
final class GroupVector extends ColumnVector {
  private final HostColumnVectorCore items;
  private final HostValues values;

  private GroupVector(HostColumnVectorCore items, DataType type) {
    super(type);
    this.items = items;
    values = HostValues.of(items, type);
  }

  /** Of a struct of arrays. They are valid for as long as it is open. */
  static HostValues groupsIn(HostColumnVectorCore struct, StructType type) {
    return row -> {
      Object[] arrays = new Object[type.size()];
      for (int at = 0; at < arrays.length; at++) {
        HostColumnVectorCore lists = struct.getChildColumnView(at);
        DataType element = ((ArrayType) type.fields()[at].dataType()).elementType();
        GroupVector all = new GroupVector(lists.getChildColumnView(0), element);
        int start = (int) lists.getStartListOffset(row), end = (int) lists.getEndListOffset(row);
        arrays[at] = new ColumnarArray(all, start, end - start);
      }
      return new GenericInternalRow(arrays);
    };
  }

  @Override
  public void close() {}

  @Override
  public boolean hasNull() {
    return items.hasNulls();
  }

  @Override
  public int numNulls() {
    return (int) items.getNullCount();
  }

  @Override
  public boolean isNullAt(int at) {
    return items.isNull(at);
  }

  @Override
  public boolean getBoolean(int at) {
    return items.getBoolean(at);
  }

  @Override
  public byte getByte(int at) {
    return items.getByte(at);
  }

  @Override
  public short getShort(int at) {
    return items.getShort(at);
  }

  @Override
  public int getInt(int at) {
    return items.getInt(at);
  }

  @Override
  public long getLong(int at) {
    return items.getLong(at);
  }

  @Override
  public float getFloat(int at) {
    return items.getFloat(at);
  }

  @Override
  public double getDouble(int at) {
    return items.getDouble(at);
  }

  @Override
  public Decimal getDecimal(int at, int precision, int scale) {
    return (Decimal) values.apply(at);
  }

  @Override
  public UTF8String getUTF8String(int at) {
    return (UTF8String) values.apply(at);
  }

  @Override
  public byte[] getBinary(int at) {
    return (byte[]) values.apply(at);
  }

  @Override
  public ColumnarArray getArray(int at) {
    throw new AssertionError("a group's values are not nested");
  }

  @Override
  public ColumnarMap getMap(int at) {
    throw new AssertionError("a group's values are not nested");
  }

  @Override
  public ColumnVector getChild(int at) {
    throw new AssertionError("a group's values are not nested");
  }
}
