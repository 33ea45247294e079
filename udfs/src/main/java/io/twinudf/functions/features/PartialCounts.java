package io.twinudf.functions.features;

import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.unsafe.types.UTF8String;

/**
 * Counts the values of each column of some rows, as a combiner does before a shuffle. When its
 * memory is full it gives up the counts of its largest column, so a value may come several times.
 *
 * <p>A result has the column's tally, then the slots, and then the count. The value is in the
 * column's slot, and the others are null.
 */
public final class PartialCounts implements Iterator<InternalRow> {
  private static final int ENTRY_BYTES = 128;

  /** Spark does not account for this memory, so all of an executor's tasks take a sixteenth. */
  private static final long MOST_BYTES =
      Math.min(
          Runtime.getRuntime().maxMemory() / 16 / Runtime.getRuntime().availableProcessors(),
          64 << 20);

  private final Iterator<InternalRow> rows;
  private final int width;
  private final Counter[] counters;
  private long bytes;
  private Counter giver;
  private Iterator<Map.Entry<Object, long[]>> given = Collections.emptyIterator();

  /** The arrays have an element for each column. Slots count from 1, and {@code width} has all. */
  public PartialCounts(
      Iterator<InternalRow> rows, DataType[] types, int[] tallies, int[] slots, int width) {
    this.rows = rows;
    this.width = width;
    counters = new Counter[types.length];
    Arrays.setAll(counters, i -> new Counter(types[i], tallies[i], slots[i]));
  }

  @Override
  public boolean hasNext() {
    if (!given.hasNext()) {
      while (bytes <= MOST_BYTES && rows.hasNext()) {
        count(rows.next());
      }
      giver = Collections.max(List.of(counters), Comparator.comparingLong(x -> x.bytes));
      given = giver.counts.entrySet().iterator();
      bytes -= giver.bytes;
      giver.counts = new HashMap<>();
      giver.bytes = 0;
    }
    return given.hasNext();
  }

  private void count(InternalRow row) {
    for (int i = 0; i < counters.length; i++) {
      bytes += counters[i].add(row, i);
    }
  }

  @Override
  public InternalRow next() {
    if (!hasNext()) {
      throw new NoSuchElementException();
    }
    Map.Entry<Object, long[]> entry = given.next();
    Object[] fields = new Object[width];
    fields[0] = giver.tally;
    fields[giver.slot] = entry.getKey();
    fields[width - 1] = entry.getValue()[0];
    return new GenericInternalRow(fields);
  }

  /** The counts of one column. */
  private static final class Counter {
    final DataType type;
    final boolean isText;
    final int tally;
    final int slot;
    Map<Object, long[]> counts = new HashMap<>();
    long bytes;

    Counter(DataType type, int tally, int slot) {
      this.type = type;
      this.isText = type instanceof StringType;
      this.tally = tally;
      this.slot = slot;
    }

    /** Returns the bytes that it has taken. */
    int add(InternalRow row, int column) {
      Object value =
          row.isNullAt(column) ? null : isText ? row.getUTF8String(column) : row.get(column, type);
      long[] count = counts.get(value);
      if (count != null) {
        count[0]++;
        return 0;
      }
      int size = ENTRY_BYTES;
      if (value instanceof UTF8String) { // it points into a row that Spark will reuse
        size += ((UTF8String) value).numBytes();
        value = ((UTF8String) value).copy();
      }
      counts.put(value, new long[] {1});
      bytes += size;
      return size;
    }
  }
}
