package io.twinudf.catalyst;

import org.apache.spark.sql.AnalysisException;
import org.apache.spark.sql.errors.QueryExecutionErrors$;
import org.apache.spark.unsafe.types.UTF8String;
import scala.collection.immutable.Map;

/** Throws Spark's own error conditions. Each is declared to return, for use after {@code throw}. */
public final class Errors {
  private Errors() {}

  public static RuntimeException cannotDecodeUrl(UTF8String url) {
    // The first releases of Spark 3.5 take no cause.
    Object error =
        Reflection.callWithFirst(QueryExecutionErrors$.MODULE$, "illegalUrlError", url, null);
    throw Reflection.rethrow((Throwable) error);
  }

  /** For a UDF that may not stay Python. */
  public static RuntimeException notCompiled(String message) {
    Map<String, String> parameters = new Map.Map1<>("errorMessage", "twinudf: " + message);
    // The one condition of every Spark whose text is only its parameter.
    throw Reflection.rethrow(new AnalysisException("_LEGACY_ERROR_TEMP_1332", parameters));
  }

  public static RuntimeException wrongArguments(String call, String message) {
    Map<String, String> parameters =
        new Map.Map3<>(
            "sqlExpr", '"' + call + '"', "msg", message.replaceFirst("\\.$", ""), "hint", "");
    throw Reflection.rethrow(
        new AnalysisException("DATATYPE_MISMATCH.TYPE_CHECK_FAILURE_WITH_HINT", parameters));
  }
}
