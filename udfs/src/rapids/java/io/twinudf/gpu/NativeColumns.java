package io.twinudf.gpu;

import ai.rapids.cudf.BaseDeviceMemoryBuffer;
import ai.rapids.cudf.ColumnVector;
import ai.rapids.cudf.ColumnView;
import ai.rapids.cudf.DType;
import ai.rapids.cudf.DType.DTypeEnum;
import ai.rapids.cudf.DeviceMemoryBuffer;
import ai.rapids.cudf.Table;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.LongStream;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.BinaryType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.NullType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructType;

/**
 * Columns as the C ABI has them, and the views that this takes. Each is the fields of its
 * twin_column, followed by its children.
 */
final class NativeColumns implements AutoCloseable {
  private static final int ROWS = 2, WIDTH = 3, VALIDITY = 4, OFFSETS = 5, VALUES = 6, FIELDS = 7;

  /** In the order of twin_type. A binary is passed as a string, so its own place is not used. */
  private static final List<DTypeEnum> TYPES =
      Arrays.asList(
          DTypeEnum.INT32,
          DTypeEnum.FLOAT32,
          DTypeEnum.FLOAT64,
          DTypeEnum.DECIMAL32,
          DTypeEnum.DECIMAL64,
          DTypeEnum.DECIMAL128,
          DTypeEnum.STRING,
          DTypeEnum.LIST,
          DTypeEnum.INT64,
          DTypeEnum.BOOL8,
          null,
          DTypeEnum.STRUCT,
          DTypeEnum.INT8,
          DTypeEnum.INT16);

  /** How a kernel gives a decimal of 128 bits, since a cell has one word. */
  private static final StructType WORDS =
      new StructType().add("low", DataTypes.LongType).add("high", DataTypes.LongType);

  private final List<ColumnView> views = new ArrayList<>();
  private final Blocks blocks;
  private long[] outputs;
  private int nextOutput;

  NativeColumns(Blocks blocks) {
    this.blocks = blocks;
  }

  /** Columns that are taken as they are. */
  long[] describe(List<? extends ColumnView> columns) {
    LongStream.Builder nodes = LongStream.builder();
    columns.forEach(column -> describe(column, Columns.sparkType(column), nodes));
    return nodes.build().toArray();
  }

  /** The fields of one column whose buffers are on the GPU already, and whose type follows. */
  static long[] fieldsOf(long rows, long width, long validity, long offsets, long values) {
    return new long[] {0, 0, rows, width, validity, offsets, values};
  }

  /** The fields of a struct column. */
  long[] describe(ColumnView struct, StructType type) {
    LongStream.Builder nodes = LongStream.builder();
    describeChildren(struct, type, nodes);
    return nodes.build().toArray();
  }

  /** The types of a result that is yet to be made. */
  static long[] layOut(DataType type) {
    List<long[]> layout = new ArrayList<>();
    lay(type, layout);
    return layout.stream().flatMapToLong(Arrays::stream).toArray();
  }

  /** The column that a native call has made, which the caller owns. */
  ColumnVector result(long[] nodes, DataType type) {
    outputs = nodes;
    if (nodes.length > FIELDS || type instanceof BinaryType) {
      return view(type).copyToColumnVector();
    }
    return new ColumnVector(
        Columns.cudfType(type),
        nodes[ROWS],
        nullCount(nodes),
        blocks.take(nodes[VALUES]),
        blocks.take(nodes[VALIDITY]),
        blocks.take(nodes[OFFSETS]));
  }

  private static Optional<Long> nullCount(long[] node) {
    return node[VALIDITY] == 0 ? Optional.of(0L) : Optional.empty();
  }

  private ColumnView kept(ColumnView view) {
    views.add(view);
    return view;
  }

  private void describeChildren(ColumnView parent, DataType type, LongStream.Builder nodes) {
    List<DataType> types = Columns.children(type);
    for (int i = 0; i < types.size(); i++) {
      describe(asDeclared(kept(parent.getChildColumnView(i)), types.get(i)), types.get(i), nodes);
    }
  }

  private void describe(ColumnView column, DataType type, LongStream.Builder nodes) {
    // cuDF holds a binary as a list of bytes.
    ColumnView data = type instanceof BinaryType ? kept(column.getChildColumnView(0)) : column;
    long[] node = shapeOf(type);
    node[ROWS] = column.getRowCount();
    if (node[ROWS] > 0) {
      node[VALIDITY] = column.getNullCount() > 0 ? address(column.getValid()) : 0;
      node[VALUES] = data.getType().isNestedType() ? 0 : address(data.getData());
      if (column.getType().hasOffsets()) {
        node[OFFSETS] = address(column.getOffsets());
        node[WIDTH] = elementsOf(column);
      }
    }
    Arrays.stream(node).forEach(nodes);
    describeChildren(column, type, nodes);
  }

  private static long address(BaseDeviceMemoryBuffer buffer) {
    return buffer == null ? 0 : buffer.getAddress();
  }

  /** A kernel takes a decimal's width and scale from its type. */
  private ColumnView asDeclared(ColumnView column, DataType type) {
    boolean differs =
        type instanceof DecimalType && !column.getType().equals(Columns.cudfType(type));
    return differs ? kept(column.castTo(Columns.cudfType(type))) : column;
  }

  private static boolean isWide(DataType type) {
    return type instanceof DecimalType && ((DecimalType) type).precision() > 18;
  }

  /** Of a string its bytes, and of a list its child's rows. */
  private long elementsOf(ColumnView column) {
    if (column.getType().equals(DType.LIST)) {
      return kept(column.getChildColumnView(0)).getRowCount();
    }
    return column.getType().equals(DType.STRING) && column.getData() != null
        ? column.getData().getLength()
        : 0;
  }

  private static long[] shapeOf(DataType type) {
    int fields = type instanceof StructType ? ((StructType) type).size() : 0;
    int scale = type instanceof DecimalType ? ((DecimalType) type).scale() : 0;
    return new long[] {TYPES.indexOf(storedAs(type)), scale, 0, fields, 0, 0, 0};
  }

  private static DTypeEnum storedAs(DataType type) {
    if (type instanceof StructType) {
      return DTypeEnum.STRUCT;
    }
    if (type instanceof ArrayType || type instanceof MapType) {
      return DTypeEnum.LIST;
    }
    if (type instanceof BinaryType || type instanceof NullType) {
      return type instanceof BinaryType ? DTypeEnum.STRING : DTypeEnum.INT8;
    }
    DType plain = Columns.cudfType(type);
    if (plain.isTimestampType()) {
      return plain.getSizeInBytes() == Integer.BYTES ? DTypeEnum.INT32 : DTypeEnum.INT64;
    }
    return plain.getTypeId();
  }

  private static void lay(DataType type, List<long[]> layout) {
    DataType made = isWide(type) ? WORDS : type;
    layout.add(shapeOf(made));
    Columns.children(made).forEach(child -> lay(child, layout));
  }

  private ColumnView view(DataType type) {
    long[] node = Arrays.copyOfRange(outputs, nextOutput, nextOutput += FIELDS);
    long rows = node[ROWS];
    Optional<Long> nulls = nullCount(node);
    DeviceMemoryBuffer validity = blocks.borrow(node[VALIDITY]);
    DeviceMemoryBuffer offsets = blocks.borrow(node[OFFSETS]);
    DeviceMemoryBuffer values = blocks.borrow(node[VALUES]);
    if (type instanceof StringType) {
      return kept(new ColumnView(DType.STRING, rows, nulls, values, validity, offsets));
    }
    if (isWide(type)) {
      ColumnVector words = interleavedWords(rows);
      return kept(new ColumnView(Columns.cudfType(type), rows, nulls, words.getData(), validity));
    }
    List<ColumnView> inner = new ArrayList<>();
    if (type instanceof BinaryType) {
      inner.add(kept(new ColumnView(DType.UINT8, node[WIDTH], Optional.of(0L), values, null)));
    }
    Columns.children(type).forEach(child -> inner.add(view(child)));
    if (inner.isEmpty()) {
      return kept(new ColumnView(Columns.cudfType(type), rows, nulls, values, validity));
    }
    DType nested = type instanceof StructType ? DType.STRUCT : DType.LIST;
    return kept(
        new ColumnView(nested, rows, nulls, validity, offsets, inner.toArray(ColumnView[]::new)));
  }

  /** Of the next two columns. Their validity is their parent's, and is left out. */
  private ColumnVector interleavedWords(long rows) {
    ColumnVector[] halves = new ColumnVector[2];
    for (int i = 0; i < halves.length; i++, nextOutput += FIELDS) {
      DeviceMemoryBuffer values = blocks.take(outputs[nextOutput + VALUES]);
      kept(halves[i] = new ColumnVector(DType.INT64, rows, Optional.of(0L), values, null, null));
    }
    try (Table both = new Table(halves)) {
      ColumnVector words = both.interleaveColumns();
      kept(words);
      return words;
    }
  }

  @Override
  public void close() {
    views.forEach(ColumnView::close);
  }
}
