package io.twinudf.functions.features;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntFunction;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.util.GenericArrayData;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.BinaryType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.types.UTF8String;

/**
 * A column that features/engines/spark/packing.py has written, read in place.
 *
 * <p>It is three ints, which are its numbers of rows, of nulls and of children; then its validity,
 * offsets and values as cuDF lays them out, each after an int with its size; and then its children.
 * Numbers are little-endian. A decimal of over 18 digits has its low and high words as children.
 */
public final class PackedColumn {
  public final int rows;
  public final int nulls;
  public final ByteBuffer validity;
  public final ByteBuffer offsets;
  public final ByteBuffer values;
  public final List<PackedColumn> children = new ArrayList<>();

  PackedColumn(byte[] packed) {
    this(ByteBuffer.wrap(packed).order(ByteOrder.LITTLE_ENDIAN));
  }

  private PackedColumn(ByteBuffer rest) {
    rows = rest.getInt();
    nulls = rest.getInt();
    int count = rest.getInt();
    validity = nextBuffer(rest);
    offsets = nextBuffer(rest);
    values = nextBuffer(rest);
    while (children.size() < count) {
      children.add(new PackedColumn(rest));
    }
  }

  private static ByteBuffer nextBuffer(ByteBuffer rest) {
    int size = rest.getInt();
    ByteBuffer buffer = rest.slice().limit(size).order(ByteOrder.LITTLE_ENDIAN);
    rest.position(rest.position() + size);
    return buffer;
  }

  /**
   * From a row to its value: Spark's internal one or, with {@code forUdf}, one that a ScalaUDF may
   * return and that Spark converts without loss.
   */
  IntFunction<Object> reader(DataType type, boolean forUdf) {
    IntFunction<Object> valid = validReader(type, forUdf);
    return nulls == 0
        ? valid
        : row -> (validity.get(row >> 3) >> (row & 7) & 1) == 0 ? null : valid.apply(row);
  }

  /** From a row of a struct to its fields. */
  IntFunction<Object[]> fieldReader(StructType type, boolean forUdf) {
    List<IntFunction<Object>> readers = new ArrayList<>();
    for (StructField field : type.fields()) {
      readers.add(children.get(readers.size()).reader(field.dataType(), forUdf));
    }
    return row -> {
      Object[] fields = new Object[readers.size()];
      for (int i = 0; i < fields.length; i++) {
        fields[i] = readers.get(i).apply(row);
      }
      return fields;
    };
  }

  private IntFunction<Object> validReader(DataType type, boolean forUdf) {
    if (type instanceof StructType) {
      IntFunction<Object[]> fields = fieldReader((StructType) type, forUdf);
      return forUdf
          ? row -> RowFactory.create(fields.apply(row))
          : row -> new GenericInternalRow(fields.apply(row));
    }
    if (type instanceof ArrayType) {
      IntFunction<Object> element =
          children.get(0).reader(((ArrayType) type).elementType(), forUdf);
      return row -> {
        Object[] elements = new Object[start(row + 1) - start(row)];
        Arrays.setAll(elements, i -> element.apply(start(row) + i));
        return forUdf ? elements : new GenericArrayData(elements);
      };
    }
    if (type instanceof DecimalType) {
      return row -> decimal(row, (DecimalType) type);
    }
    if (offsets.hasRemaining()) {
      return type instanceof BinaryType ? row -> text(row).getBytes() : this::text;
    }
    return fixedWidthReader(type.typeName(), forUdf);
  }

  private IntFunction<Object> fixedWidthReader(String type, boolean forUdf) {
    switch (forUdf ? type : type.replaceFirst("^date", "integer").replaceFirst("^time.*", "long")) {
      case "boolean":
        return row -> values.get(row) != 0;
      case "byte":
        return values::get;
      case "short":
        return row -> values.getShort(2 * row);
      case "integer":
        return row -> values.getInt(4 * row);
      case "long":
        return row -> values.getLong(8 * row);
      case "float":
        return row -> values.getFloat(4 * row);
      case "double":
        return row -> values.getDouble(8 * row);
      case "date":
        return row -> LocalDate.ofEpochDay(values.getInt(4 * row));
      case "timestamp":
        return this::instant;
      case "timestamp_ntz":
        return row -> LocalDateTime.ofInstant(instant(row), ZoneOffset.UTC);
      default:
        throw new AssertionError(type);
    }
  }

  private int start(int row) {
    return offsets.getInt(4 * row);
  }

  private UTF8String text(int row) {
    int start = start(row);
    return UTF8String.fromBytes(
        values.array(), values.arrayOffset() + start, start(row + 1) - start);
  }

  private Instant instant(int row) {
    return Instant.EPOCH.plus(values.getLong(8 * row), ChronoUnit.MICROS);
  }

  private Decimal decimal(int row, DecimalType type) {
    if (children.isEmpty()) {
      long digits = values.limit() == 4 * rows ? values.getInt(4 * row) : values.getLong(8 * row);
      return Decimal.apply(digits, type.precision(), type.scale());
    }
    ByteBuffer bigEndian = ByteBuffer.allocate(16);
    bigEndian.putLong(children.get(1).values.getLong(8 * row));
    bigEndian.putLong(children.get(0).values.getLong(8 * row));
    BigDecimal number = new BigDecimal(new BigInteger(bigEndian.array()), type.scale());
    return Decimal.apply(number, type.precision(), type.scale());
  }
}
