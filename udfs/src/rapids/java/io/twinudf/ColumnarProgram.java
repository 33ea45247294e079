package io.twinudf;

import ai.rapids.cudf.ColumnVector;
import com.nvidia.spark.RapidsUDF;
import io.twinudf.gpu.ProgramBatch;
import io.twinudf.udf.CallSite;
import java.io.Serializable;

/** Gives a {@link CallSite} its GPU twin. Its one column is a struct of its arguments. */
public interface ColumnarProgram extends Serializable, RapidsUDF {
  @Override
  default ColumnVector evaluateColumnar(int numRows, ColumnVector... columns) {
    return ProgramBatch.evaluate((CallSite) this, numRows, columns[0]);
  }
}
