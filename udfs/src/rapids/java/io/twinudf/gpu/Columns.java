package io.twinudf.gpu;

import static java.util.stream.Collectors.toList;

import ai.rapids.cudf.ColumnVector;
import ai.rapids.cudf.ColumnView;
import ai.rapids.cudf.DType;
import ai.rapids.cudf.DecimalUtils;
import ai.rapids.cudf.HostColumnVector.BasicType;
import ai.rapids.cudf.HostColumnVector.ListType;
import ai.rapids.cudf.Scalar;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.BinaryType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.types.UTF8String;

/** Translates between cuDF's columns and Spark's types and values. */
final class Columns {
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
    if (type instanceof DecimalType) {
      DecimalType decimal = (DecimalType) type;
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
          String.format(
              "%s: this Spark gives a Hive UDF only %s. Cast the column first, or call twin_%s.",
              function, wanted.sql(), function));
    }
    return column.castTo(cudfType(wanted));
  }

  /** A column of one row, from Spark's internal value of a constant. */
  @SuppressWarnings("unchecked") // cuDF takes the rows as generic varargs
  static ColumnVector of(Object constant, DataType type) {
    if (type instanceof ArrayType) {
      ArrayType array = (ArrayType) type;
      Object[] elements = ((ArrayData) constant).toObjectArray(array.elementType());
      return ColumnVector.fromLists(
          new ListType(true, basic(array.elementType())), Arrays.asList(elements));
    }
    return constant instanceof UTF8String
        ? ColumnVector.fromUTF8Strings(((UTF8String) constant).getBytes())
        : ColumnVector.fromDoubles((Double) constant);
  }

  /** A result's null. */
  static Scalar nullOf(DataType type) {
    if (type instanceof BinaryType) {
      return Scalar.listFromNull(new BasicType(false, DType.UINT8));
    }
    BasicType[] inner = children(type).stream().map(Columns::basic).toArray(BasicType[]::new);
    if (type instanceof StructType) {
      return Scalar.structFromNull(inner);
    }
    return type instanceof ArrayType
        ? Scalar.listFromNull(inner[0])
        : Scalar.fromNull(cudfType(type));
  }

  private static BasicType basic(DataType type) {
    return new BasicType(true, cudfType(type));
  }

  static List<DataType> children(DataType type) {
    if (type instanceof StructType) {
      return Arrays.stream(((StructType) type).fields())
          .map(StructField::dataType)
          .collect(toList());
    }
    if (type instanceof MapType) { // cuDF holds a list of pairs
      MapType map = (MapType) type;
      return List.of(new StructType().add("key", map.keyType()).add("value", map.valueType()));
    }
    return type instanceof ArrayType ? List.of(((ArrayType) type).elementType()) : List.of();
  }
}
