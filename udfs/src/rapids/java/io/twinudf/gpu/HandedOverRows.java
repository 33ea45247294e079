package io.twinudf.gpu;

import ai.rapids.cudf.ColumnVector;
import ai.rapids.cudf.HostColumnVector;
import io.twinudf.compiled.HandOver;
import io.twinudf.compiled.Row;
import io.twinudf.udf.Batching;
import io.twinudf.udf.CallSite;
import io.twinudf.udf.GroupCall;
import io.twinudf.udf.TableCall;
import io.twinudf.udf.Verifier;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Iterator;
import java.util.Map;
import java.util.function.IntUnaryOperator;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.types.DataTypes;

/** Finishes on the host the rows that a kernel has handed over, or all if there is no kernel. */
final class HandedOverRows {
  /** In place of a cause: the Java twin is to try the row. */
  private static final int UNTRIED = -1;

  /** Of Java's answers, which wait on the heap until Python has given those between them. */
  private static final int MOST_WAITING = 1 << 14;

  private final CallSite site;
  private final HostValues arguments;
  private final IntUnaryOperator causes;
  private final Row twin;

  /** Or null. */
  private final Verifier verifier;

  /** Null unless the rows are all of the kernel's, and one may need its batch. */
  private final Batching batching;

  private HandedOverRows(
      CallSite site, HostValues arguments, IntUnaryOperator causes, boolean areAll) {
    this.site = site;
    this.arguments = arguments;
    this.causes = causes;
    twin = site.program.code().newRow();
    verifier = areAll && site.verifies ? new Verifier(site) : null;
    batching = areAll ? site.batching() : null;
  }

  /**
   * @param odd their arguments, as a struct, and their causes
   */
  static ColumnVector answers(CallSite site, HostRows odd) {
    HostValues given = odd.column(1, DataTypes.IntegerType);
    IntUnaryOperator causes =
        row -> {
          int cause = (Integer) given.apply(row);
          // A kernel counts all that a row has allocated, and Java only what it still holds.
          return cause == HandOver.MEMORY ? UNTRIED : cause;
        };
    return new HandedOverRows(site, argumentsIn(odd.column(0), site), causes, false)
        .column(odd.count());
  }

  /** Of a whole batch, whose {@code arguments} are a struct. */
  static ColumnVector inJava(CallSite site, int rows, ColumnVector arguments) {
    try (HostColumnVector host = arguments.copyToHost()) {
      return new HandedOverRows(site, argumentsIn(host, site), row -> UNTRIED, true).column(rows);
    }
  }

  private static HostValues argumentsIn(HostColumnVector struct, CallSite site) {
    return site.python instanceof GroupCall
        ? GroupVector.groupsIn(struct, site.arguments)
        : HostValues.of(struct, site.arguments);
  }

  private ColumnVector column(int rows) {
    try (HostColumn column = new HostColumn(site.result, rows)) {
      GpuPermit.giveUpDuring(
          () -> {
            for (int row = 0; row < rows; ) {
              row = fill(column, row, rows);
            }
            if (verifier != null) {
              verifier.check();
            }
          });
      return column.upload();
    }
  }

  /** Adds the answers of some rows from {@code start} on, and gives the row after them. */
  private int fill(HostColumn column, int start, int rows) {
    Map<Integer, Object> finished = new HashMap<>();
    BitSet left = new BitSet();
    int end = start;
    boolean needsAll = false;
    for (;
        end < rows
            && (batching == null
                ? finished.size() < MOST_WAITING
                : end - start < site.python.batchSize());
        end++) {
      int cause = causes.applyAsInt(end);
      Object found = cause == UNTRIED ? evaluate(end) : null;
      cause = found instanceof HandOver ? ((HandOver) found).cause : cause;
      if (cause == UNTRIED) {
        finished.put(end, found);
      } else {
        site.program.counts.handOver(cause);
        left.set(end - start);
        needsAll |= batching != null && batching.isNeededFor(cause);
      }
    }
    if (needsAll) {
      finished.keySet().forEach(row -> site.program.counts.handOver(HandOver.FOLLOWS));
      left.set(0, end - start);
    }
    try {
      var odd = left.stream().mapToObj(at -> (InternalRow) arguments.apply(start + at)).iterator();
      var answers = left.isEmpty() ? null : inPython(odd);
      for (int row = start; row < end; row++) {
        column.add(left.get(row - start) ? valueOf(answers.next()) : finished.get(row));
      }
      if (answers != null && answers.hasNext()) {
        throw new AssertionError(site.name + ": Python gave too many answers");
      }
    } catch (Exception failure) {
      throw PythonFailure.carrying(failure);
    }
    return end;
  }

  /** A table goes straight into the column, since it may be of any length. */
  private Iterator<InternalRow> inPython(Iterator<InternalRow> rows) {
    return site.python instanceof TableCall
        ? ((TableCall) site.python).answers(rows, table -> table)
        : site.python.answers(rows);
  }

  private Object evaluate(int row) {
    InternalRow given = (InternalRow) arguments.apply(row);
    Object found = twin.evaluate(given);
    if (verifier != null && Verifier.samples(row) && !(found instanceof HandOver)) {
      verifier.add(given, found);
    }
    return found;
  }

  private Object valueOf(InternalRow answer) {
    return answer.isNullAt(0) ? null : answer.get(0, site.result);
  }
}
