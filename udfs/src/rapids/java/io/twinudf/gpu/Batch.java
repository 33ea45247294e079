package io.twinudf.gpu;

import static java.util.stream.Collectors.toList;

import ai.rapids.cudf.ColumnVector;
import ai.rapids.cudf.Cuda;
import ai.rapids.cudf.Scalar;
import io.twinudf.Call;
import io.twinudf.Resolver;
import io.twinudf.Twin;
import io.twinudf.functions.features.TableLookup;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DecimalType;

/** One kernel call on one batch. */
public final class Batch implements AutoCloseable {
  private final Call call;
  private final int rows;
  private final ColumnVector[] passed;
  private final Blocks blocks = new Blocks();
  private final List<ColumnVector> temporaries = new ArrayList<>();

  private Batch(Call call, int rows, ColumnVector[] passed) {
    this.call = call;
    this.rows = rows;
    this.passed = passed;
  }

  /** The caller owns {@code columns} and the result. */
  public static ColumnVector evaluate(Resolver function, int rows, ColumnVector... columns) {
    Native.require();
    Call call = function.resolve(Arrays.stream(columns).map(Columns::sparkType).collect(toList()));
    if (call.twin() instanceof TableLookup) {
      return DeviceTable.lookUp((TableLookup) call.twin(), rows, columns[0]);
    }
    if (Arrays.stream(columns).anyMatch(column -> column.getNullCount() == rows)) {
      try (Scalar none = Columns.nullOf(call.resultType())) {
        return ColumnVector.fromScalar(none, rows);
      }
    }
    try (Batch batch = new Batch(call, rows, columns)) {
      return call.twin() instanceof Twin.Partial ? batch.finishedOnCpu() : batch.run();
    }
  }

  private ColumnVector finishedOnCpu() {
    try (ColumnVector result = run();
        Scalar mark = Scalar.fromInt(Twin.Partial.LEFT);
        ColumnVector left = result.equalTo(mark);
        HostRows host = HostRows.chosen(left, passed)) {
      if (host.count() == 0) {
        return result.incRefCount();
      }
      int[] answers = new int[host.count()];
      Arrays.setAll(answers, row -> (Integer) call.evaluate(host.values(row)));
      try (ColumnVector uploaded = ColumnVector.fromInts(answers)) {
        return host.scatter(uploaded, result);
      }
    }
  }

  private ColumnVector run() {
    Cuda.autoSetDevice();
    List<ColumnVector> arguments = arguments();
    try (NativeColumns nodes = new NativeColumns(blocks)) {
      long[] result =
          Native.call(
              call.twin().kernel(),
              rows,
              nodes.describe(arguments),
              call.kernelOptions(),
              blocks,
              Cuda.DEFAULT_STREAM.getStream());
      return nodes.result(result, call.resultType());
    } catch (Native.Failure failure) {
      throw translate(failure);
    }
  }

  /** The passed columns, and a column of one row in the place of each constant. */
  private List<ColumnVector> arguments() {
    List<ColumnVector> arguments = new ArrayList<>(Arrays.asList(passed));
    for (int i = 0; i < call.argumentTypes().size(); i++) {
      DataType type = call.argumentTypes().get(i);
      if (call.constants().containsKey(i)) {
        ColumnVector constant = Columns.of(call.constants().get(i), type);
        temporaries.add(constant);
        arguments.add(i, constant);
      } else if (type instanceof DecimalType
          && !arguments.get(i).getType().equals(Columns.cudfType(type))) {
        arguments.set(i, Columns.widened(arguments.get(i), (DecimalType) type, call.name()));
        temporaries.add(arguments.get(i));
      }
    }
    return arguments;
  }

  private RuntimeException translate(Native.Failure failure) {
    if (failure.status == Native.Failure.ROW_FAILED) {
      // The CPU twin throws the error, so that it is the same on both devices.
      call.evaluate(
          Arrays.stream(passed)
              .map(c -> HostValues.one(c, failure.row, Columns.sparkType(c)))
              .toArray());
      throw new AssertionError(call.name() + ": the kernel rejected a row that the CPU accepts");
    }
    return failure.translated(call.name(), rows);
  }

  @Override
  public void close() {
    blocks.close();
    temporaries.forEach(ColumnVector::close);
  }
}
