package io.twinudf.udf;

import io.twinudf.catalyst.Reflection;
import java.io.Serializable;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.internal.SQLConf;

/** The settings by which Spark ends a batch for Python. */
final class BatchLimits implements Serializable {
  private static final long serialVersionUID = 1;

  /** To Spark, this many bytes mean no limit. */
  static final long UNLIMITED = Integer.MAX_VALUE;

  final int mostRows;
  final long mostBytes;

  /** Of a string's offset. */
  final int offsetBytes;

  BatchLimits(SparkSession session) {
    SQLConf conf = SQLConf.get();
    int rows = conf.arrowMaxRecordsPerBatch();
    mostRows = rows > 0 ? rows : Integer.MAX_VALUE;
    boolean isOld = session.version().startsWith("3.");
    mostBytes = isOld ? UNLIMITED : (Long) Reflection.call(conf, "arrowMaxBytesPerBatch");
    offsetBytes = conf.arrowUseLargeVarTypes() ? Long.BYTES : Integer.BYTES;
  }
}
