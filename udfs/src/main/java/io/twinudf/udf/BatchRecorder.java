package io.twinudf.udf;

import io.twinudf.compiled.HandOver;
import io.twinudf.compiled.Row;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.function.Function;
import java.util.function.Predicate;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.types.DataType;

/**
 * Keeps the arguments of the batch that Python would be filling, for a site that is {@link
 * InBatches}. A row that the twin finishes has the same answer in any batch, so it goes straight
 * on. From the first that is handed over, rows wait in the {@link Backlog} until the batch ends.
 *
 * <p>After a row that needs its batch, the twin takes the program's second way. If it finishes all
 * of the rest, only the rows up to that one are left to try.
 */
final class BatchRecorder implements Predicate<UnsafeRow> {
  /** How a row that was handed over gets its answer. */
  enum Way {
    ALONE,
    AS_INTEGERS,
    WITH_ITS_BATCH
  }

  private final CallSite site;
  private final Batching batching;
  private final ArrowBatch batch;
  private final RowBuffer arguments = new RowBuffer(), tried = new RowBuffer();
  private final RowBuffer results = new RowBuffer();

  /** The rows that the first way has handed over, of which only the last may need its batch. */
  private final BitSet isHandedOver = new BitSet();

  private final List<Integer> causes = new ArrayList<>();
  private boolean isNeeded, hasFloats;

  /** Both are null until a row needs its batch. */
  private Row twin;

  private UnsafeProjection ofResult;

  BatchRecorder(CallSite site) {
    this.site = site;
    batching = site.batching();
    batch = new ArrowBatch(batching);
  }

  /** The place among a row's arguments of the one that {@link #test} decides. */
  int flag() {
    return batching.flag;
  }

  /** Takes each row's arguments before the twin does, and gives the value for the program's own. */
  @Override
  public boolean test(UnsafeRow given) {
    if (isFull()) { // none of its rows has waited
      clear();
    }
    arguments.add(given);
    batch.add(given);
    return isNeeded;
  }

  /** The latest row. */
  void handOver(int cause) {
    if (isNeeded) {
      hasFloats = true;
    } else {
      isHandedOver.set(batch.rows() - 1);
      causes.add(cause);
      isNeeded = batching.isNeededFor(cause);
    }
  }

  boolean isFull() {
    return batch.isFull();
  }

  boolean holdsEveryRow() {
    return batching.changesOtherRows;
  }

  /** Whether the latest row must wait until its batch ends. */
  boolean holdsRows() {
    return holdsEveryRow() ? batch.rows() > 0 : !causes.isEmpty();
  }

  /**
   * @param end the backlog's number for the row after the batch
   */
  void end(int end, Function<Way, PendingAnswers> pending) {
    int rows = batch.rows(), start = end - rows;
    if (!isNeeded) {
      causes.forEach(site.program.counts::handOver);
      for (int at = 0; at < isHandedOver.length(); at++) {
        UnsafeRow given = arguments.next();
        if (isHandedOver.get(at)) {
          pending.apply(Way.ALONE).ask(start + at, given);
        }
      }
    } else if (!hasFloats && startsWithIntegers()) {
      PendingAnswers answers = pending.apply(Way.AS_INTEGERS);
      isHandedOver.stream().forEach(at -> answers.give(start + at, results.next()));
    } else {
      // Each but a task's last is full, so Python cuts these where they were joined.
      PendingAnswers answers = pending.apply(Way.WITH_ITS_BATCH);
      int cause = causes.get(causes.size() - 1);
      for (int at = 0; at < rows; at++) {
        site.program.counts.handOver(cause);
        answers.ask(start + at, (tried.hasNext() ? tried : arguments).next());
      }
    }
    clear();
  }

  /** Tries the second way on the rows that took the first, and keeps the results that they lack. */
  private boolean startsWithIntegers() {
    if (twin == null) {
      twin = site.program.code().newRow();
      ofResult = UnsafeProjection.create(new DataType[] {site.result});
    }
    for (int at = 0; at < isHandedOver.length(); at++) {
      UnsafeRow given = arguments.next();
      tried.add(given);
      given.setBoolean(batching.flag, true);
      Object found = twin.evaluate(given);
      if (found instanceof HandOver) {
        return false;
      }
      if (isHandedOver.get(at)) {
        results.add(ofResult.apply(new GenericInternalRow(new Object[] {found})));
      }
    }
    return true;
  }

  void clear() {
    arguments.close();
    tried.close();
    results.close();
    isHandedOver.clear();
    causes.clear();
    batch.clear();
    isNeeded = hasFloats = false;
  }
}
