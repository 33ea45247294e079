package io.twinudf.gpu;

import ai.rapids.cudf.ColumnVector;
import io.twinudf.compiled.HandOver;
import io.twinudf.compiled.Row;
import io.twinudf.udf.CallSite;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.types.DataTypes;

/** Finishes on the host the rows that a kernel has handed over. */
final class OddRows {
  private OddRows() {}

  /**
   * @param odd their arguments, as a struct, and their causes
   */
  static ColumnVector answers(CallSite site, HostRows odd) {
    Map<Integer, Object> finished = new HashMap<>();
    Row twin = site.program.code().newRow();
    for (int row = 0; row < odd.count(); row++) {
      int cause = (Integer) odd.value(1, row, DataTypes.IntegerType);
      // A kernel counts all that a row has allocated, and Java only what it still holds.
      Object found = cause == HandOver.MEMORY ? twin.evaluate(argumentsOf(site, odd, row)) : null;
      if (cause != HandOver.MEMORY || found instanceof HandOver) {
        site.program.count(found instanceof HandOver again ? again.cause : cause);
      } else {
        finished.put(row, found);
      }
    }
    int[] left = IntStream.range(0, odd.count()).filter(r -> !finished.containsKey(r)).toArray();
    try (HostColumn column = new HostColumn(site.result, odd.count())) {
      try {
        var rows = IntStream.of(left).mapToObj(row -> argumentsOf(site, odd, row)).iterator();
        var answers = left.length == 0 ? null : site.python.answers(rows);
        for (int row = 0; row < odd.count(); row++) {
          boolean isFinished = !finished.isEmpty() && finished.containsKey(row);
          column.add(isFinished ? finished.get(row) : valueOf(answers.next(), site));
        }
        if (answers != null && answers.hasNext()) {
          throw new AssertionError(site.name + ": Python gave too many answers");
        }
      } catch (Exception failure) {
        throw PythonFailure.carrying(failure);
      }
      return column.upload();
    }
  }

  private static Object valueOf(InternalRow answer, CallSite site) {
    return answer.isNullAt(0) ? null : answer.get(0, site.result);
  }

  private static InternalRow argumentsOf(CallSite site, HostRows odd, int row) {
    return (InternalRow) odd.value(0, row, site.arguments);
  }
}
