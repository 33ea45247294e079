package io.twinudf.gpu;

import ai.rapids.cudf.ColumnVector;
import ai.rapids.cudf.ColumnView;
import ai.rapids.cudf.Cuda;
import ai.rapids.cudf.DType;
import ai.rapids.cudf.HostColumnVector;
import ai.rapids.cudf.OutOfBoundsPolicy;
import ai.rapids.cudf.Scalar;
import ai.rapids.cudf.Table;
import io.twinudf.compiled.HandOver;
import io.twinudf.udf.CallSite;
import io.twinudf.udf.InBatches;
import java.util.Arrays;
import java.util.Optional;

/** What a compiled UDF's kernel has made of a batch, whose arguments are a struct. */
final class Launch implements AutoCloseable {
  /** One of the GPU's threads takes about so many times as long for a group as a core does. */
  private static final int SLOWER = 16;

  /** It finishes a smaller one within the time that it takes to copy any to the host and back. */
  private static final int LARGE_GROUP = 1 << 15;

  final ColumnVector result;

  /** Negative for a row that it has finished. Null if it has finished all. */
  final ColumnVector causes;

  private Launch(ColumnVector result, ColumnVector causes) {
    this.result = result;
    this.causes = causes;
  }

  static Launch of(Kernel kernel, CallSite site, int rows, ColumnView arguments) {
    try (Blocks blocks = new Blocks();
        NativeColumns nodes = new NativeColumns(blocks)) {
      long[] outputs = NativeColumns.layOut(site.result);
      long[] inputs = nodes.describe(arguments, site.arguments);
      long handedOver = kernel.run(rows, inputs, outputs, blocks, Cuda.DEFAULT_STREAM.getStream());
      return new Launch(
          nodes.result(outputs, site.result),
          handedOver == 0
              ? null
              : new ColumnVector(
                  DType.INT32, rows, Optional.of(0L), blocks.take(handedOver), null, null));
    } catch (Native.Failure failure) {
      throw failure.translated(site.name, rows);
    }
  }

  /**
   * A group gets one thread. So one that a core would finish before the kernel has finished the
   * rest is left out, as if it had run out of memory, which gives it to the Java twin.
   */
  static Launch ofGroups(Kernel kernel, CallSite site, int rows, ColumnVector arguments) {
    try (ColumnView lists = arguments.getChildColumnView(0);
        ColumnView items = lists.getChildColumnView(0);
        ColumnVector sizes = lists.countElements();
        Scalar most = Scalar.fromInt((int) Math.max(LARGE_GROUP, items.getRowCount() / SLOWER));
        ColumnVector isLarge = sizes.greaterThan(most);
        Scalar any = isLarge.any()) {
      return any.isValid() && any.getBoolean()
          ? without(isLarge, kernel, site, arguments)
          : of(kernel, site, rows, arguments);
    }
  }

  /** The kernel gets an empty group in the place of each. */
  private static Launch without(
      ColumnVector isLarge, Kernel kernel, CallSite site, ColumnVector arguments) {
    int rows = (int) arguments.getRowCount();
    try (Scalar zero = Scalar.fromInt(0);
        Scalar nowhere = Scalar.fromInt(rows);
        ColumnVector numbers = ColumnVector.sequence(zero, rows);
        ColumnVector places = isLarge.ifElse(nowhere, numbers);
        Table all = new Table(arguments);
        Table small = all.gather(places, OutOfBoundsPolicy.NULLIFY);
        Launch launch = of(kernel, site, rows, small.getColumn(0));
        Scalar memory = Scalar.fromInt(HandOver.MEMORY);
        Scalar none = Scalar.fromInt(-1)) {
      ColumnVector causes =
          launch.causes == null
              ? isLarge.ifElse(memory, none)
              : isLarge.ifElse(memory, launch.causes);
      return new Launch(launch.result.incRefCount(), causes);
    }
  }

  /** It tries both of the ways that {@link InBatches} describes, on all of the rows at once. */
  static Launch inBatches(Kernel kernel, CallSite site, int rows, ColumnVector arguments) {
    try (Launch first = of(kernel, site, rows, arguments)) {
      if (first.causes == null
          || Arrays.stream(first.causesOnTheHost()).noneMatch(site.batching()::isNeededFor)) {
        return first.shared();
      }
      try (Launch second = ofIntegers(kernel, site, rows, arguments)) {
        return (second.causes == null ? second : first).shared();
      }
    }
  }

  private static Launch ofIntegers(Kernel kernel, CallSite site, int rows, ColumnVector arguments) {
    ColumnView[] fields = new ColumnView[site.arguments.size()];
    try (Scalar yes = Scalar.fromBool(true)) {
      Arrays.setAll(
          fields,
          at ->
              at < fields.length - 1
                  ? arguments.getChildColumnView(at)
                  : ColumnVector.fromScalar(yes, rows));
      try (ColumnView struct = ColumnView.makeStructView(rows, fields)) {
        return of(kernel, site, rows, struct);
      }
    } finally {
      Arrays.stream(fields).filter(field -> field != null).forEach(ColumnView::close);
    }
  }

  private Launch shared() {
    return new Launch(result.incRefCount(), causes == null ? null : causes.incRefCount());
  }

  int[] causesOnTheHost() {
    try (HostColumnVector host = causes.copyToHost()) {
      int[] found = new int[(int) host.getRowCount()];
      Arrays.setAll(found, host::getInt);
      return found;
    }
  }

  @Override
  public void close() {
    result.close();
    if (causes != null) {
      causes.close();
    }
  }
}
