package io.twinudf;

import ai.rapids.cudf.ColumnVector;
import com.nvidia.spark.RapidsUDF;
import io.twinudf.compiled.Program;
import io.twinudf.gpu.ProgramBatch;
import java.io.Serializable;

/** Gives a compiled UDF its GPU twin. Its one column is a struct of its arguments. */
public interface ColumnarProgram extends Serializable, RapidsUDF {
  Program program();

  @Override
  default ColumnVector evaluateColumnar(int numRows, ColumnVector... columns) {
    return ProgramBatch.evaluate(program(), numRows, columns[0]);
  }
}
