package io.twinudf.groups;

import io.twinudf.udf.RowBuffer;
import java.util.BitSet;
import java.util.Iterator;
import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;

/**
 * A stretch of an operator's rows, of which some wait for one call of Python. It is filled, and
 * then read once. It needs to know how many rows Python will give for each unit.
 */
final class PendingRows implements Iterator<InternalRow> {
  private static final long MOST_BYTES = 128 << 20;

  private final SparkOperator python;
  private final RowBuffer finished = new RowBuffer(), handedOver = new RowBuffer();
  private final BitSet isPythons = new BitSet();
  private Iterator<InternalRow> answers;
  private int added, taken;

  PendingRows(SparkOperator python) {
    this.python = python;
  }

  void addFinished(UnsafeRow row) {
    finished.add(row);
    added++;
  }

  void addHandedOver(List<InternalRow> unit, int answerRows) {
    unit.forEach(row -> handedOver.add((UnsafeRow) row));
    isPythons.set(added, added + answerRows);
    added += answerRows;
  }

  boolean isFull() {
    return finished.bytes() + handedOver.bytes() > MOST_BYTES;
  }

  @Override
  public boolean hasNext() {
    if (taken == added && answers != null) {
      if (answers.hasNext()) { // which also frees the worker
        throw new AssertionError("Python gave too many rows");
      }
      answers = null;
      finished.close();
      handedOver.close();
    }
    return taken < added;
  }

  @Override
  public InternalRow next() {
    if (!isPythons.get(taken++)) {
      return finished.next();
    }
    answers = answers == null ? python.run(handedOver, row -> row) : answers;
    return answers.next();
  }
}
