package io.twinudf.gpu;

import ai.rapids.cudf.ColumnVector;
import ai.rapids.cudf.ColumnView;
import ai.rapids.cudf.Cuda;
import ai.rapids.cudf.DType;
import ai.rapids.cudf.DeviceMemoryBuffer;
import ai.rapids.cudf.HostColumnVector;
import ai.rapids.cudf.HostColumnVectorCore;
import io.twinudf.compiled.Code;
import io.twinudf.compiled.Program;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.LongStream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.util.GenericArrayData;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.BinaryType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.types.UTF8String;

/** One run of a compiled UDF's kernel on one batch. */
public final class ProgramBatch implements AutoCloseable {
  /** A twin_node. */
  private static final int VALIDITY = 0,
      OFFSETS = 1,
      VALUES = 2,
      ROWS = 6,
      NULLS = 7,
      ELEMENTS = 8,
      FIELDS = 9;

  private final Blocks blocks = new Blocks();
  private final List<ColumnView> views = new ArrayList<>();
  private long[] outputs;
  private int nextOutput;

  /** The caller owns {@code arguments} and the result. */
  public static ColumnVector evaluate(Program program, int rows, ColumnVector arguments) {
    Native.require();
    Cuda.autoSetDevice();
    try (ProgramBatch batch = new ProgramBatch()) {
      return batch.run(program, rows, arguments);
    } catch (Native.Failure failure) {
      if (failure.status == Native.Failure.ROW_FAILED) {
        try (ColumnVector one = arguments.subVector((int) failure.row, (int) failure.row + 1);
            HostColumnVector host = one.copyToHost()) {
          program.apply((InternalRow) valueAt(host, 0, program.arguments)); // it words the error
        }
      }
      throw failure.translated(program.name, rows);
    }
  }

  private ColumnVector run(Program program, int rows, ColumnVector arguments)
      throws Native.Failure {
    LongStream.Builder inputs = LongStream.builder();
    describeChildren(arguments, program.arguments, inputs);
    List<long[]> layout = new ArrayList<>();
    lay(program.result, -1, layout);
    outputs = layout.stream().flatMapToLong(Arrays::stream).toArray();
    Code.Kernel kernel = program.code().kernel();
    Native.run(
        kernel.ptx(),
        kernel.id(),
        kernel.constants(),
        rows,
        inputs.build().toArray(),
        outputs,
        blocks,
        Cuda.DEFAULT_STREAM.getStream());
    if (layout.size() > 1 || program.result instanceof BinaryType) {
      return view(program.result).copyToColumnVector();
    }
    return new ColumnVector(
        Columns.cudfType(program.result),
        rows,
        Optional.of(outputs[NULLS]),
        blocks.take(outputs[VALUES]),
        outputs[NULLS] == 0 ? null : blocks.take(outputs[VALIDITY]),
        blocks.take(outputs[OFFSETS]));
  }

  private static List<DataType> children(DataType type) {
    if (type instanceof StructType struct) {
      return Arrays.stream(struct.fields()).map(StructField::dataType).toList();
    }
    return type instanceof ArrayType array ? List.of(array.elementType()) : List.of();
  }

  private ColumnView kept(ColumnView view) {
    views.add(view);
    return view;
  }

  private void describeChildren(ColumnView parent, DataType type, LongStream.Builder nodes) {
    List<DataType> types = children(type);
    for (int i = 0; i < types.size(); i++) {
      ColumnView column = kept(parent.getChildColumnView(i));
      // cuDF holds a binary as a list of bytes.
      ColumnView data =
          types.get(i) instanceof BinaryType ? kept(column.getChildColumnView(0)) : column;
      long[] node = new long[FIELDS];
      if (column.getRowCount() > 0) {
        node[VALIDITY] = column.getNullCount() > 0 ? Columns.address(column.getValid()) : 0;
        node[OFFSETS] = column.getType().hasOffsets() ? Columns.address(column.getOffsets()) : 0;
        node[VALUES] = data.getType().isNestedType() ? 0 : Columns.address(data.getData());
      }
      Arrays.stream(node).forEach(nodes);
      describeChildren(column, types.get(i), nodes);
    }
  }

  private static void lay(DataType type, int list, List<long[]> layout) {
    boolean text = type instanceof StringType || type instanceof BinaryType;
    boolean array = type instanceof ArrayType;
    int width = text ? 1 : children(type).isEmpty() ? type.defaultSize() : 0;
    int above = array ? layout.size() : list;
    layout.add(new long[] {0, 0, 0, width, text || array ? 1 : 0, list, 0, 0, 0});
    children(type).forEach(child -> lay(child, above, layout));
  }

  private ColumnView view(DataType type) {
    long[] node = Arrays.copyOfRange(outputs, nextOutput, nextOutput += FIELDS);
    long rows = node[ROWS];
    Optional<Long> nulls = Optional.of(node[NULLS]);
    DeviceMemoryBuffer validity = node[NULLS] == 0 ? null : blocks.borrow(node[VALIDITY]);
    DeviceMemoryBuffer offsets = blocks.borrow(node[OFFSETS]);
    DeviceMemoryBuffer values = blocks.borrow(node[VALUES]);
    if (type instanceof StringType) {
      return kept(new ColumnView(DType.STRING, rows, nulls, values, validity, offsets));
    }
    List<ColumnView> inner = new ArrayList<>();
    if (type instanceof BinaryType) {
      inner.add(kept(new ColumnView(DType.UINT8, node[ELEMENTS], Optional.of(0L), values, null)));
    }
    children(type).forEach(child -> inner.add(view(child)));
    if (inner.isEmpty()) {
      return kept(new ColumnView(Columns.cudfType(type), rows, nulls, values, validity));
    }
    DType nested = type instanceof StructType ? DType.STRUCT : DType.LIST;
    return kept(
        new ColumnView(nested, rows, nulls, validity, offsets, inner.toArray(ColumnView[]::new)));
  }

  /** Spark's internal value. */
  private static Object valueAt(HostColumnVectorCore column, long row, DataType type) {
    if (column.isNull(row)) {
      return null;
    }
    List<DataType> inner = children(type);
    if (type instanceof StructType) {
      Object[] fields = new Object[inner.size()];
      Arrays.setAll(fields, i -> valueAt(column.getChildColumnView(i), row, inner.get(i)));
      return new GenericInternalRow(fields);
    }
    return switch (type.typeName()) {
      case "array" ->
          new GenericArrayData(
              LongStream.range(column.getStartListOffset(row), column.getEndListOffset(row))
                  .mapToObj(at -> valueAt(column.getChildColumnView(0), at, inner.get(0)))
                  .toArray());
      case "boolean" -> column.getBoolean(row);
      case "byte" -> column.getByte(row);
      case "short" -> column.getShort(row);
      case "integer" -> column.getInt(row);
      case "long" -> column.getLong(row);
      case "float" -> column.getFloat(row);
      case "double" -> column.getDouble(row);
      case "binary" -> column.getBytesFromList(row);
      default -> UTF8String.fromBytes(column.getUTF8(row));
    };
  }

  @Override
  public void close() {
    views.forEach(ColumnView::close);
    blocks.close();
  }
}
