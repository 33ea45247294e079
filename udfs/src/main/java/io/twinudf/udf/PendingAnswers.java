package io.twinudf.udf;

import java.util.BitSet;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.types.DataType;

/**
 * One site's answers for some of the rows that wait in a {@link Backlog}, which it knows by their
 * numbers. Either Python is asked for all of them, in one call, or all are given.
 */
final class PendingAnswers {
  private final CallSite site;
  private final BitSet rows = new BitSet(), isUnwanted = new BitSet();
  private final RowBuffer arguments = new RowBuffer(), results = new RowBuffer();
  private int asked;

  PendingAnswers(CallSite site) {
    this.site = site;
  }

  /**
   * @param row negative for one that has gone on, and that Python gets only to fill its batch
   */
  void ask(int row, UnsafeRow given) {
    if (row < 0) {
      isUnwanted.set(asked);
    } else {
      rows.set(row);
    }
    asked++;
    arguments.add(given);
  }

  void give(int row, UnsafeRow result) {
    rows.set(row);
    results.add(result);
  }

  boolean waitsForPython() {
    return arguments.hasNext();
  }

  void callPython() {
    UnsafeProjection copier = UnsafeProjection.create(new DataType[] {site.result});
    int at = 0;
    for (var answers = site.python.answers(arguments); answers.hasNext(); at++) {
      InternalRow answer = answers.next();
      if (!isUnwanted.get(at)) {
        results.add(copier.apply(answer));
      }
    }
    arguments.close();
  }

  boolean isFor(int row) {
    return rows.get(row);
  }

  /** A row of one field. */
  InternalRow next() {
    return results.next();
  }

  void close() {
    arguments.close();
    results.close();
  }
}
