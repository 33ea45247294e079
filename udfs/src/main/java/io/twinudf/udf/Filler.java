package io.twinudf.udf;

import static java.util.stream.Collectors.toList;

import io.twinudf.catalyst.Calls;
import java.io.Serializable;
import java.util.BitSet;
import java.util.List;
import java.util.function.BiFunction;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.MonotonicallyIncreasingID;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.BinaryType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.types.UTF8String;

/**
 * One column that stands for {@link Ballast}, which would cost as much to send as its UDFs did. It
 * is NULL, except in a row that would end its batch early, where it has as many bytes as the
 * ballast.
 */
final class Filler implements BiFunction<InternalRow, Long, UTF8String>, Serializable {
  private static final long serialVersionUID = 1;

  /** The bits of {@code monotonically_increasing_id} that number the rows of a partition. */
  private static final long ROW_BITS = (1L << 33) - 1;

  private final BatchLimits limits;

  /** Those that Python reads, and then the ballast. */
  private final StructType columns;

  private final int read;

  /** Each task has its own copy of a plan's objects. */
  private transient ArrowBatch batch;

  private Filler(BatchLimits limits, StructType columns, int read) {
    this.limits = limits;
    this.columns = columns;
    this.read = read;
  }

  /** What to send beside {@code read}. That is the ballast itself, if NULLs would take more. */
  static List<Expression> inPlaceOf(
      List<Expression> ballast, List<Expression> read, BatchLimits limits) {
    if (ballast.stream().noneMatch(column -> hasOffsets(column.dataType(), limits))) {
      return ballast;
    }
    List<Expression> all = read.stream().distinct().collect(toList());
    int count = all.size();
    all.addAll(ballast);
    List<Expression> given = List.of(Calls.struct(all), new MonotonicallyIncreasingID());
    return List.of(
        Calls.invoke(new Filler(limits, Calls.typeOf(all), count), DataTypes.StringType, given));
  }

  /** As wide as those of a column of strings. */
  private static boolean hasOffsets(DataType type, BatchLimits limits) {
    return type instanceof StringType
        || type instanceof BinaryType
        || type instanceof ArrayType && limits.offsetBytes == Integer.BYTES;
  }

  @Override
  public UTF8String apply(InternalRow row, Long id) {
    if ((id & ROW_BITS) == 0) {
      batch = new ArrowBatch(limits, columns, new BitSet(), false);
    }
    batch.add(row);
    if (!batch.isFull()) {
      return null;
    }
    long bytes = batch.rows() == limits.mostRows ? 0 : batch.bytesFrom(read);
    batch.clear();
    return UTF8String.fromBytes(new byte[(int) Math.min(bytes, limits.mostBytes)]);
  }

  /** So that Spark can reuse the shuffle of an equal plan. */
  @Override
  public boolean equals(Object other) {
    return other instanceof Filler
        && ((Filler) other).columns.equals(columns)
        && ((Filler) other).read == read;
  }

  @Override
  public int hashCode() {
    return columns.hashCode();
  }

  @Override
  public String toString() {
    return "filler";
  }
}
