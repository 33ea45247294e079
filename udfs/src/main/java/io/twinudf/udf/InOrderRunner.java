package io.twinudf.udf;

import static java.util.stream.Collectors.toList;

import io.twinudf.compiled.Counts;
import io.twinudf.compiled.HandOver;
import java.io.Serializable;
import java.util.Iterator;
import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.JoinedRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;

/**
 * The way of a {@link CompiledUdfExec} that may neither work ahead nor call Python again and again.
 * From the first row that is handed over, Python has the rest of the task, as it would without us.
 */
final class InOrderRunner implements Serializable {
  /** For all of the operator's sites. */
  private final Fallback python;

  /** Whether Python's batches must end at the rows at which they would have. */
  private final boolean keepsBatches;

  InOrderRunner(Fallback python, boolean keepsBatches) {
    this.python = python;
    this.keepsBatches = keepsBatches;
  }

  Iterator<InternalRow> rows(RowLayout shape, Iterator<InternalRow> input) {
    return new Task(shape, input);
  }

  @Override
  public boolean equals(Object other) { // the operator compares its sites
    return other instanceof InOrderRunner && ((InOrderRunner) other).keepsBatches == keepsBatches;
  }

  @Override
  public int hashCode() {
    return Boolean.hashCode(keepsBatches);
  }

  @Override
  public String toString() {
    return "in order";
  }

  private final class Task implements Iterator<InternalRow> {
    private final RowLayout shape;
    private final Iterator<InternalRow> input;
    private final List<Evaluator> twins;
    private final List<UnsafeProjection> arguments;
    private final UnsafeProjection joiner;
    private final GenericInternalRow results;
    private final JoinedRow joined = new JoinedRow();
    private long done;
    private SpillingQueue waiting;
    private Iterator<InternalRow> answers;

    Task(RowLayout shape, Iterator<InternalRow> input) {
      this.shape = shape;
      this.input = input;
      twins = shape.sites().stream().map(Evaluator::new).collect(toList());
      arguments = shape.arguments().stream().map(RowLayout::projection).collect(toList());
      joiner = RowLayout.projection(shape.output());
      results = new GenericInternalRow(twins.size());
    }

    @Override
    public boolean hasNext() {
      boolean hasNext = answers != null && answers.hasNext() || input.hasNext();
      if (!hasNext) {
        twins.forEach(Evaluator::finish);
      }
      return hasNext;
    }

    @Override
    public InternalRow next() {
      if (answers != null) {
        if (!answers.hasNext()) {
          send(input.next(), Long.MAX_VALUE);
        }
        return answered(-1, HandOver.FOLLOWS);
      }
      InternalRow row = input.next();
      for (int site = 0; site < twins.size(); site++) {
        Object found = twins.get(site).evaluate(arguments.get(site).apply(row));
        if (found instanceof HandOver) {
          boolean cuts = keepsBatches && python.batchSize() > 0;
          waiting = new SpillingQueue(shape.width());
          send(row, cuts ? python.batchSize() - done % python.batchSize() : Long.MAX_VALUE);
          return answered(site, ((HandOver) found).cause);
        }
        results.update(site, found);
      }
      done++;
      return joiner.apply(joined.apply(row, results));
    }

    private InternalRow answered(int oddSite, int cause) {
      InternalRow answer = answers.next();
      for (int site = 0; site < twins.size(); site++) {
        Counts counts = shape.sites().get(site).program.counts;
        counts.handOver(site == oddSite ? cause : HandOver.FOLLOWS);
        counts.onCpu.add(site > oddSite ? 1L : 0L); // the others' twins have counted the row
      }
      return joiner.apply(joined.apply(waiting.remove(), answer));
    }

    /** Python reads this row and the next, up to so many, as it comes to need them. */
    private void send(InternalRow first, long most) {
      UnsafeProjection all =
          RowLayout.projection(shape.arguments().stream().flatMap(List::stream).collect(toList()));
      answers =
          python.answers(
              new Iterator<InternalRow>() {
                private long sent;

                @Override
                public boolean hasNext() {
                  return sent == 0 || sent < most && input.hasNext();
                }

                @Override
                public InternalRow next() {
                  InternalRow row = sent++ == 0 ? first : input.next();
                  waiting.add((UnsafeRow) row);
                  return all.apply(row);
                }
              });
    }
  }
}
