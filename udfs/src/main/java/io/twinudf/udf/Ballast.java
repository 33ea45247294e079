package io.twinudf.udf;

import io.twinudf.catalyst.Calls;
import io.twinudf.catalyst.Settings;
import java.nio.charset.StandardCharsets;
import java.util.List;
import org.apache.spark.api.python.PythonEvalType;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.PythonUDF;
import org.apache.spark.sql.types.DataTypes;

/**
 * Spark 4 ends a batch when the arguments of all of an operator's UDFs reach a number of bytes. So
 * a function whose answers may depend on its batch is sent the others' arguments too, unread.
 */
final class Ballast {
  /** PythonEvalType.SQL_SCALAR_ARROW_UDF, which Spark 3.5 lacks. */
  private static final int OF_ARROW = 250;

  private static final String NULLS_IN_PANDAS =
      "__import__('pandas').Series(index=a[0].index, dtype=float)";
  private static final String NULLS_IN_ARROW = "__import__('pyarrow').nulls(len(a[0]), 'float64')";

  /** The pickle of a function and its result's type. A worker may have no twinudf to import. */
  private static final String COMMAND =
      "(cbuiltins\neval\n(Vlambda *a: %s\ntRcpyspark.sql.types\nDoubleType\n(tRt.";

  private Ballast() {}

  /** Whether bytes may end a batch of these calls. The plugin's operator counts only rows. */
  static boolean isNeededAmong(SparkSession session, List<Chain> chains) {
    int kind = chains.get(0).last().evalType();
    return (kind == PythonEvalType.SQL_SCALAR_PANDAS_UDF() || kind == OF_ARROW)
        && !Settings.usesThePlugin()
        && ArrowBatch.mayEndEarly(
            new BatchLimits(session), Calls.typeOf(Chain.argumentsOf(chains)));
  }

  /** A UDF that takes the columns, and gives NULL. */
  static PythonUDF carrying(List<Expression> columns, Chain beside) {
    int kind = beside.last().evalType();
    String command = String.format(COMMAND, kind == OF_ARROW ? NULLS_IN_ARROW : NULLS_IN_PANDAS);
    byte[] pickle = command.getBytes(StandardCharsets.US_ASCII);
    return beside.besideIt("twinudf.ballast", pickle, DataTypes.DoubleType, columns, kind);
  }
}
