package io.twinudf.gpu;

import ai.rapids.cudf.BaseDeviceMemoryBuffer;
import ai.rapids.cudf.ColumnVector;
import ai.rapids.cudf.ColumnView;
import ai.rapids.cudf.DType;
import ai.rapids.cudf.DType.DTypeEnum;
import ai.rapids.cudf.DecimalUtils;
import ai.rapids.cudf.HostColumnVector;
import ai.rapids.cudf.HostColumnVector.BasicType;
import ai.rapids.cudf.HostColumnVector.ListType;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.catalyst.util.GenericArrayData;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.unsafe.types.UTF8String;

/** Translates between cuDF's columns, Spark's types and values, and the C ABI. */
final class Columns {
  /** In the order of twin_type. */
  private static final List<DTypeEnum> ABI_TYPES =
      List.of(
          DTypeEnum.INT32,
          DTypeEnum.FLOAT32,
          DTypeEnum.FLOAT64,
          DTypeEnum.DECIMAL32,
          DTypeEnum.DECIMAL64,
          DTypeEnum.DECIMAL128,
          DTypeEnum.STRING,
          DTypeEnum.LIST);

  private static final Map<DType, DataType> PLAIN_TYPES =
      Map.of(
          DType.BOOL8, DataTypes.BooleanType,
          DType.INT8, DataTypes.ByteType,
          DType.INT16, DataTypes.ShortType,
          DType.INT32, DataTypes.IntegerType,
          DType.INT64, DataTypes.LongType,
          DType.FLOAT32, DataTypes.FloatType,
          DType.FLOAT64, DataTypes.DoubleType,
          DType.STRING, DataTypes.StringType,
          DType.TIMESTAMP_DAYS, DataTypes.DateType,
          DType.TIMESTAMP_MICROSECONDS, DataTypes.TimestampType);

  private Columns() {}

  /** cuDF keeps no precision, so a decimal has the largest of its width. */
  static DataType sparkType(ColumnView column) {
    DType type = column.getType();
    if (type.equals(DType.LIST)) {
      try (ColumnView elements = column.getChildColumnView(0)) {
        return elements.getType().equals(DType.UINT8)
            ? DataTypes.BinaryType
            : DataTypes.createArrayType(sparkType(elements));
      }
    }
    if (type.isDecimalType()) {
      return DataTypes.createDecimalType(type.getDecimalMaxPrecision(), -type.getScale());
    }
    if (type.equals(DType.INT8) && column.getNullCount() == column.getRowCount()) {
      return DataTypes.NullType; // as the plugin represents it
    }
    return PLAIN_TYPES.getOrDefault(type, DataTypes.createStructType(List.of()));
  }

  static DType cudfType(DataType type) {
    if (type instanceof DecimalType decimal) {
      return DecimalUtils.createDecimalType(decimal.precision(), decimal.scale());
    }
    return PLAIN_TYPES.entrySet().stream()
        .filter(entry -> entry.getValue().equals(type))
        .findFirst()
        .orElseThrow()
        .getKey();
  }

  /** Decimals as the type that Spark declared for a Hive UDF, if that holds them all. */
  static ColumnVector widened(ColumnVector column, DecimalType wanted, String function) {
    int scale = -column.getType().getScale();
    int whole = column.getType().getDecimalMaxPrecision() - scale;
    if (scale > wanted.scale() || whole > wanted.precision() - wanted.scale()) {
      throw new IllegalArgumentException(
          "%s: this Spark gives a Hive UDF only %s. Cast the column first, or call twin_%s."
              .formatted(function, wanted.sql(), function));
    }
    return column.castTo(cudfType(wanted));
  }

  /** The columns as {@link Native#call} takes them. */
  static long[] describe(List<ColumnVector> columns) {
    LongStream.Builder fields = LongStream.builder();
    columns.forEach(column -> describe(column, fields));
    return fields.build().toArray();
  }

  private static void describe(ColumnView column, LongStream.Builder fields) {
    DType type = column.getType();
    boolean list = type.equals(DType.LIST);
    fields
        .add(ABI_TYPES.indexOf(type.getTypeId()))
        .add(-type.getScale())
        .add(column.getRowCount())
        .add(column.getNullCount() > 0 ? address(column.getValid()) : 0)
        .add(type.hasOffsets() ? address(column.getOffsets()) : 0)
        .add(list ? 0 : address(column.getData()));
    if (list) {
      try (ColumnView elements = column.getChildColumnView(0)) {
        describe(elements, fields);
      }
    }
  }

  static long address(BaseDeviceMemoryBuffer buffer) {
    return buffer == null ? 0 : buffer.getAddress();
  }

  /** A column of one row, from Spark's internal value of a constant vector. */
  @SuppressWarnings("unchecked") // cuDF takes the rows as generic varargs
  static ColumnVector of(Object constant, DataType type) {
    DataType element = ((ArrayType) type).elementType();
    List<Object> elements = Arrays.asList(((ArrayData) constant).toObjectArray(element));
    return ColumnVector.fromLists(
        new ListType(true, new BasicType(true, cudfType(element))), elements);
  }

  /** Spark's internal value of a string or a vector. */
  static Object valueAt(ColumnVector column, long row) {
    try (ColumnVector one = column.subVector((int) row, (int) row + 1);
        HostColumnVector host = one.copyToHost()) {
      return host.getType().equals(DType.STRING)
          ? UTF8String.fromBytes(host.getUTF8(0))
          : new GenericArrayData(host.getList(0).toArray());
    }
  }
}
