package io.twinudf.gpu;

import ai.rapids.cudf.ColumnVector;
import ai.rapids.cudf.Cuda;
import ai.rapids.cudf.DType;
import ai.rapids.cudf.Scalar;
import io.twinudf.udf.CallSite;
import java.util.Optional;

/** One run of a compiled UDF's kernel on one batch. */
public final class ProgramBatch {
  private ProgramBatch() {}

  /** The caller owns {@code arguments} and the result. */
  public static ColumnVector evaluate(CallSite site, int rows, ColumnVector arguments) {
    Native.require();
    Cuda.autoSetDevice();
    ColumnVector result, causes;
    try (Blocks blocks = new Blocks();
        Nodes nodes = new Nodes(blocks)) {
      long[] outputs = Nodes.layOut(site.result);
      long[] inputs = nodes.describe(arguments, site.arguments);
      Kernel kernel = (Kernel) site.program.code().kernel(Kernel::new);
      long handedOver = kernel.run(rows, inputs, outputs, blocks, Cuda.DEFAULT_STREAM.getStream());
      result = nodes.result(outputs, site.result);
      if (handedOver == 0) {
        return result;
      }
      causes =
          new ColumnVector(DType.INT32, rows, Optional.of(0L), blocks.take(handedOver), null, null);
    } catch (Native.Failure failure) {
      throw failure.translated(site.name, rows);
    }
    try (result;
        causes;
        Scalar zero = Scalar.fromInt(0);
        ColumnVector isHandedOver = causes.greaterOrEqualTo(zero);
        HostRows odd = HostRows.chosen(isHandedOver, arguments, causes);
        ColumnVector answers = OddRows.answers(site, odd)) {
      return odd.scatter(answers, result);
    }
  }
}
