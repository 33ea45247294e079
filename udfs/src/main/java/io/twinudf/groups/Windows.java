package io.twinudf.groups;

import static java.util.stream.Collectors.toList;

import io.twinudf.compiled.HandOver;
import io.twinudf.compiled.Row;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.JoinedRow;
import org.apache.spark.sql.catalyst.expressions.NullsFirst$;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;

/** Gives each row of a partition, and after it each twin's result for the row's window. */
public final class Windows extends GroupEvaluator {
  /** Over frames of more rows than this on average, NumPy's loops make up for Python's calls. */
  private static final long WIDE_FRAME = 20_000;

  private final List<WindowFrame> frames;
  private final List<GroupColumns> arguments;
  private final List<SortOrder> order;
  private final UnsafeProjection ofOrder;
  private final Keys peers;

  private Windows(
      List<Expression> keys,
      List<SortOrder> order,
      List<WindowFrame> frames,
      List<List<Expression>> arguments,
      List<Attribute> input,
      List<Row> twins) {
    super(new Keys(keys, input, false), twins);
    this.frames = frames;
    this.order = order;
    this.arguments = arguments.stream().map(one -> new GroupColumns(one, input)).collect(toList());
    List<Expression> sorted = order.stream().map(SortOrder::child).collect(toList());
    ofOrder = projection(sorted, input);
    peers = new Keys(sorted, input, true);
  }

  public static Maker of(
      List<Expression> keys,
      List<SortOrder> order,
      List<WindowFrame> frames,
      List<List<Expression>> arguments) {
    return (input, twins) -> new Windows(keys, order, frames, arguments, input, twins);
  }

  @Override
  List<InternalRow> evaluate(List<InternalRow> partition) {
    Object[][] results = new Object[partition.size()][frames.size()];
    for (int site = 0; site < frames.size(); site++) {
      if (!evaluate(site, partition, results)) {
        return null;
      }
    }
    List<InternalRow> rows = new ArrayList<>(results.length);
    for (Object[] found : results) {
      rows.add(new JoinedRow(partition.get(rows.size()), new GenericInternalRow(found)));
    }
    return rows;
  }

  private boolean evaluate(int site, List<InternalRow> partition, Object[][] results) {
    WindowFrame frame = frames.get(site);
    long[] positions = positions(frame, partition);
    if (positions == null) {
      handOver(site, HandOver.WIDE_INTEGER);
      return false;
    }
    if (positions.length > WIDE_FRAME && frame.meanSize(positions) > WIDE_FRAME) {
      handOver(site, TOO_LARGE);
      return false;
    }
    GroupColumns columns = arguments.get(site);
    columns.fill(partition);
    int start = 0, end = 0;
    boolean mayReuse = frame.isWhole() || !varies();
    for (int row = 0; row < results.length; row++) {
      int nextStart = frame.start(positions, row, start), nextEnd = frame.end(positions, row, end);
      boolean isSame = mayReuse && row > 0 && nextStart == start && nextEnd == end;
      start = nextStart;
      end = nextEnd;
      results[row][site] = isSame ? results[row - 1][site] : call(site, columns.slice(start, end));
      if (results[row][site] instanceof HandOver) {
        return false;
      }
    }
    return true;
  }

  /** Null if a bound could overflow its type, which Spark treats in its own way. */
  private long[] positions(WindowFrame frame, List<InternalRow> partition) {
    long[] positions = new long[partition.size()];
    long peerGroups = 0;
    for (int row = 0; row < positions.length; row++) {
      if (frame.position == WindowFrame.Position.ROW || frame.isWhole()) {
        positions[row] = row;
      } else if (frame.position == WindowFrame.Position.PEERS) {
        positions[row] = peerGroups += peers.test(partition.get(row)) ? 1 : 0;
      } else {
        SortOrder by = order.get(0);
        UnsafeRow key = ofOrder.apply(partition.get(row));
        if (key.isNullAt(0)) {
          boolean isFirst = by.nullOrdering() == NullsFirst$.MODULE$;
          positions[row] = isFirst ? WindowFrame.FIRST : WindowFrame.LAST;
          continue;
        }
        long value = ((Number) key.get(0, by.dataType())).longValue();
        double largest = Math.scalb(1.0, Math.min(8 * by.dataType().defaultSize() - 1, 62));
        if (Math.abs(1.0 * value) + frame.reach() >= largest) {
          return null;
        }
        positions[row] = by.isAscending() ? value : -value;
      }
    }
    return positions;
  }
}
