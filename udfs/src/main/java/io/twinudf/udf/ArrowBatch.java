package io.twinudf.udf;

import java.util.Arrays;
import java.util.BitSet;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.SpecializedGetters;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.catalyst.util.MapData;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.BinaryType;
import org.apache.spark.sql.types.BooleanType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.NullType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.types.UserDefinedType;

/**
 * The batch that Spark would be filling for Python. It holds no values: it counts the rows, and the
 * bytes that Arrow's buffers would take, to tell where the batch would end.
 */
public final class ArrowBatch {
  private static final int DECIMAL_BYTES = 16;

  /** More than a row of a column with no lengths can take. */
  private static final int FIXED_BYTES = DECIMAL_BYTES + 1;

  private final BatchLimits limits;
  private final boolean isOfFrames;

  /** Null if the limit of rows always comes first. */
  private final Vector struct;

  private int rows;

  public ArrowBatch(Batching batching) {
    this(batching.limits, batching.columns, batching.unsent, batching.isOfFrames);
  }

  ArrowBatch(BatchLimits limits, StructType columns, BitSet unsent, boolean isOfFrames) {
    this.limits = limits;
    this.isOfFrames = isOfFrames;
    Vector all = new Vector(columns, limits.offsetBytes);
    unsent.stream().forEach(at -> all.children[at] = new Vector(DataTypes.NullType, 0));
    struct = mayEndEarly(limits, columns) ? all : null;
  }

  /** Whether a batch of these columns could reach its limit of bytes before that of rows. */
  static boolean mayEndEarly(BatchLimits limits, StructType columns) {
    boolean isSmall =
        Arrays.stream(new Vector(columns, limits.offsetBytes).children).allMatch(Vector::isFixed)
            && (long) limits.mostRows * FIXED_BYTES * columns.size() < limits.mostBytes;
    return !isSmall && limits.mostBytes != BatchLimits.UNLIMITED;
  }

  /** Whether it could end early, and so needs more of a row than that it is there. */
  public boolean readsRows() {
    return struct != null;
  }

  public void add(InternalRow row) {
    rows++;
    if (struct != null) {
      struct.count++;
      struct.addFields(row);
    }
  }

  public int rows() {
    return rows;
  }

  public boolean isFull() {
    if (rows == limits.mostRows || struct == null) {
      return rows == limits.mostRows;
    }
    return struct.bytes() - (isOfFrames ? 0 : struct.bitmapBytes()) >= limits.mostBytes;
  }

  /** Of the columns from that place on. It must read rows. */
  long bytesFrom(int column) {
    return Arrays.stream(struct.children).skip(column).mapToLong(Vector::bytes).sum();
  }

  public void clear() {
    rows = 0;
    if (struct != null) {
      struct.clear();
    }
  }

  /** The sizes are those of Arrow's columnar format, with a validity bitmap for every vector. */
  private static final class Vector {
    private final DataType type;
    private final Vector[] children;

    /** Of each value, or of its offset. */
    private final int width;

    private long count, dataBytes;

    Vector(DataType given, int offsetBytes) {
      type = given instanceof UserDefinedType ? ((UserDefinedType<?>) given).sqlType() : given;
      children =
          Arrays.stream(childTypes())
              .map(child -> new Vector(child, offsetBytes))
              .toArray(Vector[]::new);
      if (type instanceof StringType || type instanceof BinaryType) {
        width = offsetBytes;
      } else if (type instanceof ArrayType || type instanceof MapType) {
        width = Integer.BYTES;
      } else if (type instanceof StructType || type instanceof BooleanType) {
        width = 0;
      } else {
        width = type instanceof DecimalType ? DECIMAL_BYTES : type.defaultSize();
      }
    }

    private DataType[] childTypes() {
      if (type instanceof StructType) {
        return Arrays.stream(((StructType) type).fields())
            .map(field -> field.dataType())
            .toArray(DataType[]::new);
      }
      if (type instanceof MapType) {
        MapType map = (MapType) type;
        return new DataType[] {new StructType().add("k", map.keyType()).add("v", map.valueType())};
      }
      return type instanceof ArrayType
          ? new DataType[] {((ArrayType) type).elementType()}
          : new DataType[0];
    }

    private boolean hasOffsets() {
      return type instanceof StringType
          || type instanceof BinaryType
          || type instanceof ArrayType
          || type instanceof MapType;
    }

    boolean isFixed() {
      return children.length == 0 && !hasOffsets();
    }

    /**
     * @param values null under a struct that is NULL, whose fields still take their places
     */
    void add(SpecializedGetters values, int at) {
      count++;
      boolean isNull = values == null || values.isNullAt(at);
      if (type instanceof StructType) {
        addFields(isNull ? null : values.getStruct(at, children.length));
      } else if (isNull) {
        return;
      } else if (type instanceof StringType) {
        dataBytes += values.getUTF8String(at).numBytes();
      } else if (type instanceof BinaryType) {
        dataBytes += values.getBinary(at).length;
      } else if (type instanceof ArrayType) {
        children[0].addAll(values.getArray(at));
      } else if (type instanceof MapType) {
        MapData map = values.getMap(at);
        children[0].count += map.numElements();
        children[0].children[0].addAll(map.keyArray());
        children[0].children[1].addAll(map.valueArray());
      }
    }

    void addFields(InternalRow row) {
      for (int at = 0; at < children.length; at++) {
        children[at].add(row, at);
      }
    }

    private void addAll(ArrayData items) {
      if (isFixed()) {
        count += items.numElements();
        return;
      }
      for (int at = 0; at < items.numElements(); at++) {
        add(items, at);
      }
    }

    long bitmapBytes() {
      return (count + Byte.SIZE - 1) / Byte.SIZE;
    }

    long bytes() {
      if (count == 0 || type instanceof NullType) {
        return 0;
      }
      long bytes = bitmapBytes() * (type instanceof BooleanType ? 2 : 1) + dataBytes;
      for (Vector child : children) {
        bytes += child.bytes();
      }
      return bytes + (hasOffsets() ? count + 1 : count) * width;
    }

    void clear() {
      count = dataBytes = 0;
      Arrays.stream(children).forEach(Vector::clear);
    }
  }
}
