package io.twinudf.functions.features;

import io.twinudf.Twin;
import java.util.Arrays;
import java.util.Collections;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.function.Function;
import java.util.function.IntFunction;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.types.UTF8String;

/**
 * Looks keys up in a workflow's table, which is broadcast as {@link PackedColumn}s. It equals only
 * itself, which spares comparing the tables.
 */
public abstract class TableLookup implements Twin.Unary<Object, Object> {
  private static final long serialVersionUID = 1;

  /** An executor hashes a table once, however many tasks and queries it runs. */
  private static final Map<byte[], KeyIndex> INDEXES =
      Collections.synchronizedMap(new WeakHashMap<>());

  private static final Map<byte[], DenseIndex> DENSE_INDEXES =
      Collections.synchronizedMap(new WeakHashMap<>());

  private static final Map<byte[], FixedWidthRows> FIXED_WIDTH_ROWS =
      Collections.synchronizedMap(new WeakHashMap<>());

  final StructType keyType;
  private final Broadcast<byte[]> keys;
  private transient KeyIndex index;
  private transient DenseIndex dense;

  private TableLookup(StructType keyType, Broadcast<byte[]> keys) {
    this.keyType = keyType;
    this.keys = keys;
  }

  public abstract DataType resultType();

  /** It is the same in every task. */
  public long id() {
    return keys.id();
  }

  public KeyIndex index() {
    if (index == null) {
      index =
          once(
              INDEXES,
              keys,
              column -> new KeyIndex(column.rows, column.fieldReader(keyType, false)));
    }
    return index;
  }

  private DenseIndex dense() {
    if (dense == null) {
      dense =
          once(
              DENSE_INDEXES,
              keys,
              column ->
                  isOneInteger(keyType) ? DenseIndex.of(column.children.get(0)) : DenseIndex.NONE);
    }
    return dense;
  }

  /** The row of a key of one integer, or -1. */
  int rowOf(long key) {
    DenseIndex array = dense();
    return array == DenseIndex.NONE ? index().find(key) : array.find(key);
  }

  /** The row of any key, or -1. */
  int rowOf(Object[] key) {
    if (dense() == DenseIndex.NONE) {
      return index().find(key);
    }
    return key[0] == null ? dense().rowOfNull() : dense().find((Long) key[0]);
  }

  /** Only the tasks that need these bytes wait for them. The result must not refer to them. */
  private static <T> T once(
      Map<byte[], T> built, Broadcast<byte[]> column, Function<PackedColumn, T> build) {
    byte[] packed = column.value();
    synchronized (packed) {
      if (!built.containsKey(packed)) {
        built.put(packed, build.apply(new PackedColumn(packed)));
      }
      return built.get(packed);
    }
  }

  long[] kernelOptions(long first, long missing) {
    return new long[] {index().slotBits(), KeyIndex.SEED, first, missing};
  }

  static boolean isOneInteger(StructType key) {
    return key.size() == 1 && key.fields()[0].dataType().equals(DataTypes.LongType);
  }

  private static Object asKeyPart(Object value) {
    if (value instanceof byte[]) {
      return UTF8String.fromBytes((byte[]) value);
    }
    return value instanceof String ? UTF8String.fromString((String) value) : value;
  }

  @Override
  public String toString() {
    return "table " + id();
  }

  /** Categorify's id of a key of one part: {@code first} plus its row, or {@code unseen}. */
  public static final class Ids extends TableLookup {
    private static final long serialVersionUID = 1;

    private final long first;
    private final long unseen;

    public Ids(StructType keyType, Broadcast<byte[]> keys, long first, long unseen) {
      super(keyType, keys);
      this.first = first;
      this.unseen = unseen;
    }

    @Override
    public DataType resultType() {
      return DataTypes.LongType;
    }

    @Override
    public Object apply(Object key) {
      int row =
          key instanceof Long ? rowOf((Long) key) : index().find(new Object[] {asKeyPart(key)});
      return row < 0 ? unseen : first + row;
    }

    @Override
    public String kernel() {
      return "vocabulary_id";
    }

    @Override
    public long[] kernelOptions() {
      return kernelOptions(first, unseen);
    }
  }

  /**
   * From a struct of a key's parts to a struct of that row's values. The values have one more row,
   * which is the result for any other key.
   */
  public static final class Rows extends TableLookup {
    private static final long serialVersionUID = 1;

    private final StructType valueType;
    private final Broadcast<byte[]> values;
    private final boolean hasIntegerKey;
    private transient Reader internal;
    private transient Reader forUdf;

    public Rows(
        StructType keyType,
        Broadcast<byte[]> keys,
        StructType valueType,
        Broadcast<byte[]> values) {
      super(keyType, keys);
      this.valueType = valueType;
      this.values = values;
      hasIntegerKey = isOneInteger(keyType);
    }

    public PackedColumn values() {
      return new PackedColumn(values.value());
    }

    @Override
    public DataType resultType() {
      return valueType;
    }

    @Override
    public Object apply(Object struct) {
      if (internal == null) {
        internal = new Reader(false);
      }
      InternalRow key = (InternalRow) struct;
      boolean isInteger = hasIntegerKey && !key.isNullAt(0);
      return internal.valuesOf(isInteger ? rowOf(key.getLong(0)) : rowOf(partsOf(key)));
    }

    private Object[] partsOf(InternalRow key) {
      StructField[] fields = keyType.fields();
      Object[] parts = new Object[fields.length];
      for (int i = 0; i < parts.length; i++) {
        parts[i] = asKeyPart(key.get(i, fields[i].dataType()));
      }
      return parts;
    }

    /** Only a ScalaUDF calls this, and it has converted the struct. */
    @Override
    public Object evaluate(Object[] arguments) {
      Object[] key = new Object[keyType.size()];
      Arrays.setAll(key, i -> asKeyPart(((Row) arguments[0]).get(i)));
      if (forUdf == null) {
        forUdf = new Reader(true);
      }
      return forUdf.valuesOf(rowOf(key));
    }

    @Override
    public String kernel() {
      return "table_lookup";
    }

    @Override
    public long[] kernelOptions() {
      return kernelOptions(0, values().rows - 1);
    }

    /** Gives the values in one of their two forms. */
    private final class Reader {
      private final IntFunction<Object> rows;
      private final int missing;

      Reader(boolean forUdf) {
        rows =
            forUdf || !FixedWidthRows.canHold(valueType)
                ? values().reader(valueType, forUdf)
                : once(FIXED_WIDTH_ROWS, values, column -> new FixedWidthRows(column, valueType));
        missing = values().rows - 1;
      }

      Object valuesOf(int row) {
        return rows.apply(row < 0 ? missing : row);
      }
    }
  }
}
