package io.twinudf.compiled;

import java.util.Arrays;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.SpecializedGetters;
import org.apache.spark.sql.catalyst.util.ArrayBasedMapData;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.catalyst.util.GenericArrayData;
import org.apache.spark.sql.catalyst.util.MapData;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.Platform;
import org.apache.spark.unsafe.types.UTF8String;

/** Between Spark's internal values and a compiled UDF's. */
final class Conversions {
  /** Of a field or an element that is not null. */
  interface Reader {
    Object read(SpecializedGetters from, int at);

    default Object orNull(SpecializedGetters from, int at) {
      return from.isNullAt(at) ? null : read(from, at);
    }
  }

  private static final Double ZERO = 0.0;

  private Conversions() {}

  static Reader[] readers(StructType type) {
    return Arrays.stream(type.fields()).map(f -> reader(f.dataType())).toArray(Reader[]::new);
  }

  static Object[] read(Reader[] readers, InternalRow row) {
    Object[] values = new Object[readers.length];
    for (int i = 0; i < values.length; i++) {
      values[i] = readers[i].orNull(row, i);
    }
    return values;
  }

  private static Reader reader(DataType type) {
    if (type instanceof StructType struct) {
      Reader[] fields = readers(struct);
      return (from, at) ->
          new Items(read(fields, from.getStruct(at, fields.length)), fields.length, Items.TUPLE);
    }
    if (type instanceof ArrayType array) {
      Reader element = reader(array.elementType());
      return (from, at) -> list(from.getArray(at), element);
    }
    if (type instanceof MapType map) {
      Reader key = reader(map.keyType());
      Reader value = reader(map.valueType());
      return (from, at) -> pairs(from.getMap(at), key, value);
    }
    return switch (type.typeName()) {
      case "boolean" -> SpecializedGetters::getBoolean;
      case "byte" -> (from, at) -> (long) from.getByte(at);
      case "short" -> (from, at) -> (long) from.getShort(at);
      case "integer", "date" -> (from, at) -> (long) from.getInt(at);
      case "long", "timestamp", "timestamp_ntz" -> SpecializedGetters::getLong;
      case "float" -> (from, at) -> (double) from.getFloat(at);
      case "double" -> SpecializedGetters::getDouble;
      case "string" -> (from, at) -> text(from.getUTF8String(at));
      case "binary" -> (from, at) -> Boxes.box_bytes(whole(from.getBinary(at)));
      case "vector" -> (from, at) -> vector(from.getStruct(at, 4));
      case "void" -> (from, at) -> null;
      default -> throw new AssertionError("The compiler took a column of " + type.sql());
    };
  }

  private static Items list(ArrayData array, Reader element) {
    Object[] values = new Object[array.numElements()];
    for (int i = 0; i < values.length; i++) {
      values[i] = element.orNull(array, i);
    }
    return new Items(values, values.length, Items.LIST);
  }

  private static Items pairs(MapData map, Reader key, Reader value) {
    ArrayData keys = map.keyArray();
    ArrayData values = map.valueArray();
    Object[] pairs = new Object[map.numElements()];
    for (int i = 0; i < pairs.length; i++) {
      pairs[i] =
          new Items(new Object[] {key.read(keys, i), value.orNull(values, i)}, 2, Items.TUPLE);
    }
    return new Items(pairs, pairs.length, Items.LIST);
  }

  private static Text whole(byte[] bytes) {
    return Text.of(bytes, 0, bytes.length);
  }

  private static Text text(UTF8String string) {
    return string.getBaseObject() instanceof byte[] bytes
        ? Text.of(
            bytes, (int) (string.getBaseOffset() - Platform.BYTE_ARRAY_OFFSET), string.numBytes())
        : whole(string.getBytes());
  }

  /** VectorUDT's fields are its kind (0 for sparse), size, indices and values. */
  private static Items vector(InternalRow row) {
    ArrayData values = row.getArray(3);
    if (row.getByte(0) != 0) {
      return list(values, SpecializedGetters::getDouble);
    }
    Object[] dense = new Object[row.getInt(1)];
    Arrays.fill(dense, ZERO);
    ArrayData indices = row.getArray(2);
    for (int i = 0; i < values.numElements(); i++) {
      dense[indices.getInt(i)] = values.getDouble(i);
    }
    return new Items(dense, dense.length, Items.LIST);
  }

  static UnaryOperator<Object> writer(DataType type) {
    UnaryOperator<Object> present = presentWriter(type);
    return value -> value == null ? null : present.apply(value);
  }

  private static UnaryOperator<Object> presentWriter(DataType type) {
    if (type instanceof StructType struct) {
      var fields = Arrays.stream(struct.fields()).map(f -> writer(f.dataType())).toList();
      return value -> {
        Object[] values = new Object[fields.size()];
        Arrays.setAll(values, i -> fields.get(i).apply(((Items) value).values[i]));
        return new GenericInternalRow(values);
      };
    }
    if (type instanceof ArrayType array) {
      UnaryOperator<Object> element = writer(array.elementType());
      return value -> array(value, element);
    }
    if (type instanceof MapType map) {
      UnaryOperator<Object> key = writer(map.keyType());
      UnaryOperator<Object> held = writer(map.valueType());
      return value ->
          new ArrayBasedMapData(
              array(value, pair -> key.apply(((Items) pair).values[0])),
              array(value, pair -> held.apply(((Items) pair).values[1])));
    }
    return switch (type.typeName()) {
      case "byte" -> value -> ((Long) value).byteValue();
      case "short" -> value -> ((Long) value).shortValue();
      case "integer", "date" -> value -> ((Long) value).intValue();
      case "float" -> value -> ((Double) value).floatValue();
      case "string" -> value -> string((Text) value);
      case "binary" -> value -> string(Boxes.unbox_bytes(value)).getBytes();
      default -> value -> value;
    };
  }

  private static ArrayData array(Object list, UnaryOperator<Object> element) {
    Object[] values = new Object[((Items) list).count];
    Arrays.setAll(values, i -> element.apply(((Items) list).values[i]));
    return new GenericArrayData(values);
  }

  private static UTF8String string(Text text) {
    return UTF8String.fromBytes(text.data, text.start, text.size);
  }
}
