package io.twinudf.gpu;

import ai.rapids.cudf.ColumnVector;
import ai.rapids.cudf.Cuda;
import ai.rapids.cudf.Scalar;
import io.twinudf.compiled.HandOver;
import io.twinudf.udf.CallSite;
import io.twinudf.udf.GroupCall;
import io.twinudf.udf.Verifier;
import java.util.Arrays;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.types.DataTypes;

/** One run of a compiled UDF's kernel on one batch, or of its Java twin if that does not load. */
public final class ProgramBatch {
  private ProgramBatch() {}

  /** The caller owns {@code arguments} and the result. */
  public static ColumnVector evaluate(CallSite site, int rows, ColumnVector arguments) {
    Cuda.autoSetDevice();
    Kernel kernel = (Kernel) site.program.code().kernel(Kernel::load);
    if (kernel.failure != null) {
      site.program.counts.didNotLoad(kernel.failure);
      site.program.counts.onCpu.add((long) rows);
      return HandedOverRows.inJava(site, rows, arguments);
    }
    try (Launch launch = launched(kernel, site, rows, arguments)) {
      site.program.counts.onGpu.add((long) rows);
      if (site.verifies && rows > 0) {
        verify(site, arguments, launch.result, launch.causes);
      }
      if (launch.causes == null) {
        return launch.result.incRefCount();
      }
      return site.batching() != null
          ? withOddBatches(site, arguments, launch)
          : withOddRows(site, arguments, launch.result, launch.causes);
    }
  }

  private static Launch launched(Kernel kernel, CallSite site, int rows, ColumnVector arguments) {
    if (site.python instanceof GroupCall && rows > 0) {
      return Launch.ofGroups(kernel, site, rows, arguments);
    }
    return site.batching() != null
        ? Launch.inBatches(kernel, site, rows, arguments)
        : Launch.of(kernel, site, rows, arguments);
  }

  /** Python gets the whole of each batch that a row needs, and then the other odd rows. */
  private static ColumnVector withOddBatches(CallSite site, ColumnVector arguments, Launch launch) {
    int[] ofRows = launch.causesOnTheHost(), ofBatches = new int[ofRows.length];
    Arrays.fill(ofBatches, -1);
    int size = site.python.batchSize();
    for (int row = 0; row < ofRows.length; row++) {
      if (site.batching().isNeededFor(ofRows[row])) {
        int start = row - row % size, end = start + Math.min(size, ofRows.length - start);
        // The Java twin would try rows that ran out of memory, and Python not get them all.
        Arrays.fill(
            ofBatches, start, end, ofRows[row] == HandOver.MEMORY ? HandOver.FOLLOWS : ofRows[row]);
        Arrays.fill(ofRows, start, end, -1);
      }
    }
    try (ColumnVector first = ColumnVector.fromInts(ofBatches);
        ColumnVector second = ColumnVector.fromInts(ofRows);
        ColumnVector partly = withOddRows(site, arguments, launch.result, first)) {
      return withOddRows(site, arguments, partly, second);
    }
  }

  private static ColumnVector withOddRows(
      CallSite site, ColumnVector arguments, ColumnVector result, ColumnVector causes) {
    try (Scalar zero = Scalar.fromInt(0);
        ColumnVector isHandedOver = causes.greaterOrEqualTo(zero);
        HostRows odd = HostRows.chosen(isHandedOver, arguments, causes);
        ColumnVector answers = odd.count() == 0 ? null : HandedOverRows.answers(site, odd)) {
      return answers == null ? result.incRefCount() : odd.scatter(answers, result);
    }
  }

  /**
   * @param causes null if the kernel has finished every row
   */
  private static void verify(
      CallSite site, ColumnVector arguments, ColumnVector result, ColumnVector causes) {
    boolean[] isSampled = new boolean[(int) result.getRowCount()];
    for (int row = 0; row < isSampled.length; row++) {
      isSampled[row] = Verifier.samples(row);
    }
    try (ColumnVector mask = ColumnVector.fromBooleans(isSampled);
        HostRows sample =
            HostRows.chosen(mask, arguments, result, causes == null ? mask : causes)) {
      HostValues given = sample.column(0, site.arguments), found = sample.column(1, site.result);
      HostValues cause = causes == null ? row -> -1 : sample.column(2, DataTypes.IntegerType);
      Verifier verifier = new Verifier(site);
      for (int row = 0; row < sample.count(); row++) {
        if ((Integer) cause.apply(row) < 0) {
          verifier.add((InternalRow) given.apply(row), found.apply(row));
        }
      }
      verifier.check();
    }
  }
}
