package io.twinudf.gpu;

import ai.rapids.cudf.ColumnVector;
import ai.rapids.cudf.Cuda;
import io.twinudf.compiled.Program;
import org.apache.spark.sql.catalyst.InternalRow;

/** One run of a compiled UDF's kernel on one batch. */
public final class ProgramBatch {
  private ProgramBatch() {}

  /** The caller owns {@code arguments} and the result. */
  public static ColumnVector evaluate(Program program, int rows, ColumnVector arguments) {
    Native.require();
    Cuda.autoSetDevice();
    try (Blocks blocks = new Blocks();
        Nodes nodes = new Nodes(blocks)) {
      long[] outputs = Nodes.layOut(program.result);
      long[] inputs = nodes.describe(arguments, program.arguments);
      Kernel kernel = (Kernel) program.code().kernel(Kernel::new);
      kernel.run(rows, inputs, outputs, blocks, Cuda.DEFAULT_STREAM.getStream());
      return nodes.result(outputs, program.result);
    } catch (Native.Failure failure) {
      if (failure.status == Native.Failure.ROW_FAILED) { // the Java twin words the error
        program.apply((InternalRow) Columns.valueAt(arguments, failure.row, program.arguments));
      }
      throw failure.translated(program.name, rows);
    }
  }
}
