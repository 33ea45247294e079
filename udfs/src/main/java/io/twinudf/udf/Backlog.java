package io.twinudf.udf;

import static java.util.stream.Collectors.toList;

import io.twinudf.udf.BatchRecorder.Way;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.SpecializedGetters;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.types.DataType;
import scala.Function2;

/**
 * One task's rows that wait for Python. A call of a worker costs tens of milliseconds, so the rows
 * that are handed over are gathered, and those after them wait too, so that all stay in order.
 *
 * <p>Generated code may be compiled where this jar is not seen, so it uses only the JDK's
 * interfaces.
 */
final class Backlog
    implements IntFunction<Function<InternalRow, Object>>,
        Supplier<BatchRecorder[]>,
        BooleanSupplier,
        Consumer<UnsafeRow>,
        Runnable,
        Iterator<InternalRow> {
  private static final long WINDOW_BYTES = 128 << 20;
  private static final int WAYS = Way.values().length;

  private final List<CallSite> sites;
  private final List<Function2<SpecializedGetters, Object, Object>> readers;
  private final UnsafeProjection[] copiers;

  /** Null for a site that is not {@link InBatches}. */
  private final BatchRecorder[] batches;

  private final ArrayDeque<Window> windows = new ArrayDeque<>();
  private final List<Evaluator> twins = new ArrayList<>();
  private final InputFiles files = new InputFiles();
  private final boolean holdsEveryRow;
  private boolean isEmpty = true;

  /**
   * @param types of the operator's rows, which end with the sites' results
   */
  Backlog(List<CallSite> sites, DataType[] types) {
    this.sites = sites;
    readers =
        Arrays.stream(types).map(type -> InternalRow.getAccessor(type, true)).collect(toList());
    copiers = new UnsafeProjection[sites.size()];
    batches =
        sites.stream()
            .map(site -> site.batching() != null ? new BatchRecorder(site) : null)
            .toArray(BatchRecorder[]::new);
    holdsEveryRow =
        Arrays.stream(batches).anyMatch(batch -> batch != null && batch.holdsEveryRow());
  }

  /** A site's twin. For a row that it hands over it gives null, and that row must then be added. */
  @Override
  public Function<InternalRow, Object> apply(int site) {
    Evaluator twin = new Evaluator(sites.get(site));
    twins.add(twin);
    return twin.asFunction((arguments, cause) -> handOver(site, cause, arguments));
  }

  /** The recorder of each site, or null. */
  @Override
  public BatchRecorder[] get() {
    return batches;
  }

  private void handOver(int site, int cause, InternalRow arguments) {
    Window window = open();
    if (batches[site] != null) {
      batches[site].handOver(cause);
      return;
    }
    if (copiers[site] == null) {
      copiers[site] = UnsafeProjection.create(sites.get(site).arguments);
    }
    sites.get(site).program.counts.handOver(cause);
    window.pending(site, Way.ALONE).ask(window.added, copiers[site].apply(arguments));
  }

  /** Whether the next row must be added, and may not go straight on. */
  @Override
  public boolean getAsBoolean() {
    return !isEmpty || holdsEveryRow;
  }

  @Override
  public void accept(UnsafeRow row) {
    Window window = open();
    window.rows.add(row);
    window.added++;
    files.add();
    endBatches(window, false);
    if (window.rows.bytes() > WINDOW_BYTES && !waitsForABatch()) {
      window.answer();
    }
  }

  private void endBatches(Window window, boolean areLast) {
    for (int site = 0; site < batches.length; site++) {
      if (batches[site] != null && (areLast || batches[site].isFull())) {
        int its = site;
        batches[site].end(window.added, way -> window.pending(its, way));
      }
    }
  }

  private boolean waitsForABatch() {
    for (BatchRecorder batch : batches) {
      if (batch != null && batch.holdsRows()) {
        return true;
      }
    }
    return false;
  }

  /** There are no more rows to wait for. */
  @Override
  public void run() {
    twins.forEach(Evaluator::finish);
    if (!isEmpty) {
      endBatches(windows.getLast(), true);
      windows.getLast().answer();
    }
    Arrays.stream(batches).filter(Objects::nonNull).forEach(BatchRecorder::clear);
  }

  /** Whether a row is ready. */
  @Override
  public boolean hasNext() {
    while (!isEmpty) {
      Window first = windows.getFirst();
      if (!first.isAnswered && (waitsForABatch() || first.waitsForPython())) {
        break;
      }
      first.isAnswered = true;
      if (first.rows.hasNext()) {
        return true;
      }
      windows.remove().close();
      isEmpty = windows.isEmpty();
    }
    files.restore();
    return false;
  }

  @Override
  public InternalRow next() {
    files.take();
    return windows.getFirst().next();
  }

  private Window open() {
    if (isEmpty || windows.getLast().isAnswered) {
      windows.add(new Window());
      isEmpty = false;
    }
    return windows.getLast();
  }

  /** The rows of one call of Python for each site, and one more for its whole batches. */
  private final class Window {
    final RowBuffer rows = new RowBuffer();

    /** For each site and each way, or null. */
    final PendingAnswers[] pending = new PendingAnswers[sites.size() * WAYS];

    int added, taken;
    boolean isAnswered;

    PendingAnswers pending(int site, Way way) {
      int at = site * WAYS + way.ordinal();
      return pending[at] == null ? pending[at] = new PendingAnswers(sites.get(site)) : pending[at];
    }

    boolean waitsForPython() {
      for (PendingAnswers answers : pending) {
        if (answers != null && answers.waitsForPython()) {
          return true;
        }
      }
      return false;
    }

    /** One call at a time, so that the task has one worker, as it would without us. */
    void answer() {
      for (PendingAnswers answers : pending) {
        if (answers != null && answers.waitsForPython()) {
          answers.callPython();
        }
      }
      isAnswered = true;
    }

    InternalRow next() {
      InternalRow row = rows.next();
      Object[] values = null;
      for (int at = 0; at < pending.length; at++) {
        if (pending[at] != null && pending[at].isFor(taken)) {
          int column = readers.size() - sites.size() + at / WAYS;
          values = values == null ? valuesOf(row) : values;
          values[column] = readers.get(column).apply(pending[at].next(), 0);
        }
      }
      taken++;
      return values == null ? row : new GenericInternalRow(values);
    }

    private Object[] valuesOf(InternalRow row) {
      Object[] values = new Object[readers.size()];
      for (int column = 0; column < values.length; column++) {
        values[column] = readers.get(column).apply(row, column);
      }
      return values;
    }

    void close() {
      rows.close();
      Arrays.stream(pending).filter(Objects::nonNull).forEach(PendingAnswers::close);
    }
  }
}
