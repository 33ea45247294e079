package io.twinudf.udf;

import static java.util.stream.Collectors.toList;

import java.util.Iterator;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.JoinedRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;

/** A task of {@link CompiledUdfExec}, where Spark generates no code for its stage. */
final class Rows implements Iterator<InternalRow> {
  private final Iterator<InternalRow> input;
  private final Backlog backlog;
  private final BatchRecorder[] batches;
  private final List<Function<InternalRow, Object>> twins;
  private final List<UnsafeProjection> arguments;
  private final UnsafeProjection joiner, copier;
  private final GenericInternalRow results;
  private final JoinedRow joined = new JoinedRow();
  private UnsafeRow next;

  Rows(RowLayout shape, Iterator<InternalRow> input) {
    this.input = input;
    backlog = shape.get();
    batches = backlog.get();
    twins = IntStream.range(0, shape.sites().size()).mapToObj(backlog).collect(toList());
    arguments = shape.arguments().stream().map(RowLayout::projection).collect(toList());
    joiner = RowLayout.projection(shape.output());
    copier = UnsafeProjection.create(shape.types());
    results = new GenericInternalRow(twins.size());
  }

  @Override
  public boolean hasNext() {
    while (next == null && !backlog.hasNext() && input.hasNext()) {
      InternalRow row = input.next();
      for (int site = 0; site < twins.size(); site++) {
        UnsafeRow given = arguments.get(site).apply(row);
        if (batches[site] != null) {
          given.setBoolean(batches[site].flag(), batches[site].test(given));
        }
        results.update(site, twins.get(site).apply(given));
      }
      next = joiner.apply(joined.apply(row, results));
      if (backlog.getAsBoolean()) {
        backlog.accept(next);
        next = null;
      }
    }
    if (next == null && !backlog.hasNext()) {
      backlog.run();
    }
    return next != null || backlog.hasNext();
  }

  @Override
  public InternalRow next() {
    hasNext();
    InternalRow row = next == null ? copier.apply(backlog.next()) : next;
    next = null;
    return row;
  }
}
