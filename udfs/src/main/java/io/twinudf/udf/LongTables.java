package io.twinudf.udf;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.catalyst.util.GenericArrayData;

/**
 * The CPU's fallback of an Arrow table function. Spark keeps such a table off the heap, so a long
 * one does not become an array. It waits in a buffer that can spill, and its answer is NULL. Each
 * task has its own copy of this, which it shares with its {@link TableRowsExec}.
 */
final class LongTables implements Fallback {
  private static final long serialVersionUID = 1;

  /** A twin finishes no longer one: see compiler/library/table_rows.py. */
  private static final int MOST_ROWS = 50_000;

  private final TableCall python;
  private final ArrayDeque<RowBuffer> waiting = new ArrayDeque<>();

  LongTables(TableCall python) {
    this.python = python;
  }

  int width() {
    return python.width();
  }

  @Override
  public Iterator<InternalRow> answers(Iterator<? extends InternalRow> rows) {
    return python.answers(rows, this::arrayOf);
  }

  private Object arrayOf(Iterator<UnsafeRow> table) {
    List<UnsafeRow> first = new ArrayList<>();
    while (first.size() < MOST_ROWS && table.hasNext()) {
      first.add(table.next().copy());
    }
    if (!table.hasNext()) {
      return new GenericArrayData(first.toArray());
    }
    RowBuffer all = new RowBuffer();
    first.forEach(all::add);
    table.forEachRemaining(all::add);
    waiting.add(all);
    return null;
  }

  /** The rows of the earliest. */
  Iterator<InternalRow> take() {
    RowBuffer rows = waiting.remove();
    return new Iterator<>() {
      @Override
      public boolean hasNext() {
        if (!rows.hasNext()) {
          rows.close();
        }
        return rows.hasNext();
      }

      @Override
      public InternalRow next() {
        return rows.next();
      }
    };
  }

  @Override
  public int batchSize() {
    return python.batchSize();
  }

  @Override
  public boolean equals(Object other) { // the operator below compares its sites
    return other instanceof LongTables;
  }

  @Override
  public int hashCode() {
    return 0;
  }

  @Override
  public String toString() {
    return "with long tables off the heap";
  }
}
