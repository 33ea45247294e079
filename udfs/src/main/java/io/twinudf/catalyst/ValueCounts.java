package io.twinudf.catalyst;

import io.twinudf.functions.features.PartialCounts;
import java.util.Arrays;
import java.util.List;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.execution.QueryExecution;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** Runs {@link PartialCounts} on each partition of a query, for a workflow's fit on the CPU. */
public final class ValueCounts {
  /** A DataFrame of the type {@code resultType}, which comes as Spark's JSON. */
  public Object partial(
      SparkSession session,
      QueryExecution query,
      List<Integer> tallies,
      List<Integer> slots,
      String resultType) {
    StructType result = (StructType) DataType.fromJson(resultType);
    StructField[] columns = query.analyzed().schema().fields();
    DataType[] types = Arrays.stream(columns).map(StructField::dataType).toArray(DataType[]::new);
    int[] tallyOf = tallies.stream().mapToInt(Integer::intValue).toArray();
    int[] slotOf = slots.stream().mapToInt(Integer::intValue).toArray();
    int width = result.size();
    Object counts =
        query
            .toRdd()
            .toJavaRDD()
            .<InternalRow>mapPartitions(
                rows -> new PartialCounts(rows, types, tallyOf, slotOf, width))
            .rdd();
    return Reflection.call(session, "internalCreateDataFrame", counts, result, false);
  }
}
