package io.twinudf.groups;

import static java.util.stream.Collectors.toList;

import java.io.Serializable;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.CurrentRow$;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.RowFrame$;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.expressions.SpecialFrameBoundary;
import org.apache.spark.sql.catalyst.expressions.SpecifiedWindowFrame;
import org.apache.spark.sql.catalyst.expressions.WindowSpecDefinition;
import org.apache.spark.sql.types.IntegralType;

/**
 * Which rows of its partition a row's window holds. Each row has a position, and positions never
 * fall: its number, the number of its peers' group, or its value of the one column of the order.
 */
public final class WindowFrame implements Serializable {
  private static final long serialVersionUID = 1;

  enum Position {
    ROW,
    PEERS,
    VALUE
  }

  /** That of a NULL in the order, whose window is its peers. */
  static final long FIRST = Long.MIN_VALUE, LAST = Long.MAX_VALUE;

  final Position position;

  /** Null where it has no bound. */
  private final Long lower, upper;

  private WindowFrame(Position position, Long lower, Long upper) {
    this.position = position;
    this.lower = lower;
    this.upper = upper;
  }

  /** Empty for a range of anything but whole numbers. */
  public static Optional<WindowFrame> of(WindowSpecDefinition window, List<SortOrder> order) {
    SpecifiedWindowFrame frame = (SpecifiedWindowFrame) window.frameSpecification();
    List<Expression> offsets =
        Stream.of(frame.lower(), frame.upper())
            .filter(bound -> !(bound instanceof SpecialFrameBoundary))
            .collect(toList());
    Position position =
        frame.frameType() == RowFrame$.MODULE$
            ? Position.ROW
            : offsets.isEmpty() ? Position.PEERS : Position.VALUE;
    if (position == Position.VALUE) {
      offsets.add(order.get(0));
    }
    return offsets.stream().allMatch(one -> one.dataType() instanceof IntegralType)
        ? Optional.of(new WindowFrame(position, offsetOf(frame.lower()), offsetOf(frame.upper())))
        : Optional.empty();
  }

  private static Long offsetOf(Expression bound) {
    if (bound instanceof SpecialFrameBoundary) {
      return bound == CurrentRow$.MODULE$ ? Long.valueOf(0) : null;
    }
    return ((Number) bound.eval(null)).longValue();
  }

  public boolean isWhole() {
    return lower == null && upper == null;
  }

  /** How far a bound lies from its row at most. */
  double reach() {
    return Math.max(
        lower == null ? 0 : Math.abs(1.0 * lower), upper == null ? 0 : Math.abs(1.0 * upper));
  }

  /** The first row of a row's window, which is not before {@code from}. */
  int start(long[] positions, int row, int from) {
    while (lower != null
        && from < positions.length
        && positions[from] < moved(positions[row], lower)) {
      from++;
    }
    return from;
  }

  /** Likewise the row after its last. */
  int end(long[] positions, int row, int from) {
    while (from < positions.length
        && (upper == null || positions[from] <= moved(positions[row], upper))) {
      from++;
    }
    return from;
  }

  /** The rows of the frames that differ from the one before, for each of the partition's rows. */
  long meanSize(long[] positions) {
    long total = 0;
    for (int row = 0, start = 0, end = 0; row < positions.length; row++) {
      int nextStart = start(positions, row, start), nextEnd = end(positions, row, end);
      total += nextStart == start && nextEnd == end ? 0 : Math.max(nextEnd - nextStart, 0);
      start = nextStart;
      end = nextEnd;
    }
    return total / positions.length;
  }

  private static long moved(long position, long offset) {
    return position == FIRST || position == LAST ? position : position + offset;
  }
}
