package io.twinudf.gpu;

import static java.util.stream.Collectors.toList;

import ai.rapids.cudf.ColumnVector;
import ai.rapids.cudf.DType;
import ai.rapids.cudf.HostColumnVector;
import ai.rapids.cudf.HostColumnVector.BasicType;
import ai.rapids.cudf.HostColumnVector.ColumnBuilder;
import ai.rapids.cudf.HostColumnVector.ListType;
import java.util.Iterator;
import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.catalyst.util.MapData;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.BinaryType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.types.UTF8String;

/** Makes a column for the GPU of Spark's internal values. */
final class HostColumn implements AutoCloseable {
  private final DataType type;
  private final ColumnBuilder builder;

  HostColumn(DataType type, int rows) {
    this.type = type;
    builder = new ColumnBuilder(cudfType(type), rows);
  }

  private static HostColumnVector.DataType cudfType(DataType type) {
    List<HostColumnVector.DataType> inner =
        Columns.children(type).stream().map(HostColumn::cudfType).collect(toList());
    if (type instanceof StructType) {
      return new HostColumnVector.StructType(true, inner);
    }
    if (type instanceof BinaryType) {
      return new ListType(true, new BasicType(false, DType.UINT8));
    }
    return inner.isEmpty()
        ? new BasicType(true, Columns.cudfType(type))
        : new ListType(true, inner.get(0));
  }

  void add(Object value) {
    add(builder, value, type);
  }

  private static void add(ColumnBuilder to, Object value, DataType type) {
    if (value == null) {
      to.appendNull();
    } else if (type instanceof StructType) {
      StructType struct = (StructType) type;
      for (int i = 0; i < struct.size(); i++) {
        DataType field = struct.fields()[i].dataType();
        InternalRow row = (InternalRow) value;
        add(to.getChild(i), row.isNullAt(i) ? null : row.get(i, field), field);
      }
      to.endStruct();
    } else if (value instanceof Iterator) { // an array that is not on the heap
      DataType element = ((ArrayType) type).elementType();
      ((Iterator<?>) value).forEachRemaining(item -> add(to.getChild(0), item, element));
      to.endList();
    } else if (type instanceof ArrayType) {
      ArrayData items = (ArrayData) value;
      for (int i = 0; i < items.numElements(); i++) {
        addItem(to.getChild(0), items, i, ((ArrayType) type).elementType());
      }
      to.endList();
    } else if (type instanceof MapType) {
      MapType map = (MapType) type;
      ColumnBuilder pairs = to.getChild(0);
      MapData entries = (MapData) value;
      for (int i = 0; i < entries.numElements(); i++) {
        addItem(pairs.getChild(0), entries.keyArray(), i, map.keyType());
        addItem(pairs.getChild(1), entries.valueArray(), i, map.valueType());
        pairs.endStruct();
      }
      to.endList();
    } else {
      addPlain(to, value);
    }
  }

  private static void addItem(ColumnBuilder to, ArrayData items, int at, DataType type) {
    add(to, items.isNullAt(at) ? null : items.get(at, type), type);
  }

  private static void addPlain(ColumnBuilder to, Object value) {
    if (value instanceof UTF8String) {
      to.appendUTF8String(((UTF8String) value).getBytes());
    } else if (value instanceof byte[]) {
      to.appendByteList((byte[]) value);
    } else if (value instanceof Decimal) {
      to.append(((Decimal) value).toJavaBigDecimal());
    } else if (value instanceof Long) {
      to.append((long) value);
    } else if (value instanceof Integer) {
      to.append((int) value);
    } else if (value instanceof Double) {
      to.append((double) value);
    } else if (value instanceof Float) {
      to.append((float) value);
    } else if (value instanceof Short) {
      to.append((short) value);
    } else if (value instanceof Byte) {
      to.append((byte) value);
    } else {
      to.append((boolean) value);
    }
  }

  ColumnVector upload() {
    return builder.buildAndPutOnDevice();
  }

  @Override
  public void close() {
    builder.close();
  }
}
