package io.twinudf.gpu;

import ai.rapids.cudf.ColumnVector;
import ai.rapids.cudf.ColumnView;
import ai.rapids.cudf.Cuda;
import ai.rapids.cudf.DType;
import ai.rapids.cudf.HostMemoryBuffer;
import ai.rapids.cudf.OutOfBoundsPolicy;
import ai.rapids.cudf.Table;
import io.twinudf.functions.features.PackedColumn;
import io.twinudf.functions.features.TableLookup;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.LongStream;
import org.apache.spark.sql.types.DataTypes;

/** A workflow's table on the GPU: its index and, unless it is a vocabulary, its values. */
final class DeviceTable implements AutoCloseable {
  /** cuDF may read a bitmap to the end of such a block. */
  private static final int PADDING = 64;

  /** The index's words, and its offsets as a string; and then perhaps a struct of the values. */
  private final List<ColumnVector> columns = new ArrayList<>();

  private DeviceTable() {}

  /** The caller owns {@code keys} and the result. */
  static ColumnVector lookUp(TableLookup lookup, int rows, ColumnVector keys) {
    Cuda.autoSetDevice();
    try (DeviceTable table = ResidentTables.get(lookup)) {
      try {
        return table.valuesOf(lookup, rows, keys);
      } finally {
        Cuda.DEFAULT_STREAM.sync(); // another task may free the table, on its own stream
      }
    }
  }

  /** It is ready for any stream. */
  static DeviceTable upload(TableLookup lookup) {
    try (DeviceTable table = new DeviceTable()) {
      long[] words = lookup.index().words();
      try (Blocks blocks = new Blocks();
          HostMemoryBuffer host = HostMemoryBuffer.allocate(8L * words.length)) {
        host.setLongs(0, words, 0, words.length);
        long address = upload(host, blocks);
        table.columns.add(
            new ColumnVector(
                DType.INT64, words.length, Optional.of(0L), blocks.take(address), null, null));
      }
      table.columns.add(ColumnVector.fromInts(0, Math.multiplyExact(8, words.length)));
      if (lookup instanceof TableLookup.Rows) {
        try (Blocks blocks = new Blocks();
            NativeColumns nodes = new NativeColumns(blocks)) {
          LongStream.Builder fields = LongStream.builder();
          upload(((TableLookup.Rows) lookup).values(), blocks, fields);
          table.columns.add(nodes.result(fields.build().toArray(), lookup.resultType()));
        }
      }
      Cuda.DEFAULT_STREAM.sync();
      return table.share();
    }
  }

  /** Adds the fields of the column, and of each of its children. */
  private static void upload(PackedColumn column, Blocks blocks, LongStream.Builder fields) {
    long validity = column.nulls == 0 ? 0 : upload(column.validity, blocks);
    long offsets = upload(column.offsets, blocks), values = upload(column.values, blocks);
    Arrays.stream(
            NativeColumns.fieldsOf(
                column.rows, column.values.remaining(), validity, offsets, values))
        .forEach(fields);
    column.children.forEach(child -> upload(child, blocks, fields));
  }

  private static long upload(ByteBuffer bytes, Blocks blocks) {
    int size = bytes.remaining();
    if (size == 0) {
      return 0;
    }
    try (HostMemoryBuffer host = HostMemoryBuffer.allocate((size / PADDING + 1L) * PADDING)) {
      host.setBytes(0, bytes.array(), bytes.arrayOffset(), size);
      return upload(host, blocks);
    }
  }

  private static long upload(HostMemoryBuffer host, Blocks blocks) {
    long address = blocks.applyAsLong(host.getLength());
    blocks.borrow(address).copyFromHostBuffer(host);
    return address;
  }

  /** Another owner of the same memory. */
  DeviceTable share() {
    DeviceTable other = new DeviceTable();
    columns.forEach(column -> other.columns.add(column.incRefCount()));
    return other;
  }

  long bytes() {
    return columns.stream().mapToLong(ColumnVector::getDeviceMemorySize).sum();
  }

  private ColumnVector valuesOf(TableLookup lookup, int rows, ColumnVector keys) {
    if (lookup instanceof TableLookup.Ids) {
      return find(lookup, rows, keys);
    }
    ColumnView[] parts = keys.getChildColumnViews();
    try (ColumnVector found = find(lookup, rows, parts);
        Table values = new Table(columns.get(2));
        Table gathered = values.gather(found, OutOfBoundsPolicy.DONT_CHECK)) {
      return gathered.getColumn(0).incRefCount();
    } finally {
      List.of(parts).forEach(ColumnView::close);
    }
  }

  private ColumnVector find(TableLookup lookup, int rows, ColumnView... parts) {
    try (ColumnView index =
            new ColumnView(
                DType.STRING,
                1,
                Optional.of(0L),
                columns.get(0).getData(),
                null,
                columns.get(1).getData());
        Blocks blocks = new Blocks();
        NativeColumns nodes = new NativeColumns(blocks)) {
      List<ColumnView> arguments = new ArrayList<>(List.of(parts));
      arguments.add(index);
      long[] result =
          Native.call(
              lookup.kernel(),
              rows,
              nodes.describe(arguments),
              lookup.kernelOptions(),
              blocks,
              Cuda.DEFAULT_STREAM.getStream());
      return nodes.result(result, DataTypes.LongType);
    } catch (Native.Failure failure) {
      throw failure.translated(lookup.kernel(), rows);
    }
  }

  @Override
  public void close() {
    columns.forEach(ColumnVector::close);
  }
}
