package io.twinudf.functions.features;

import java.util.LongSummaryStatistics;
import java.util.Objects;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.apache.spark.sql.types.DataTypes;

/**
 * Finds the row of an integer key by its place in an array, as Spark's own join does where the keys
 * lie close together. It is for the CPU, whose caches hold it better than a {@link KeyIndex}.
 */
final class DenseIndex {
  /** For keys of another type, or that lie too far apart. */
  static final DenseIndex NONE = new DenseIndex(0, 0);

  /** No fewer than in Spark's LongToUnsafeRowMap, and no more bytes than a KeyIndex takes. */
  private static final long PLACES_PER_KEY = 8;

  private static final long FREE_PLACES = 1024;

  private final long least;

  /** By the key's distance from the least, its row plus one. */
  private final int[] rows;

  private int rowOfNull = -1;

  private DenseIndex(long least, int places) {
    this.least = least;
    rows = new int[places];
  }

  /** The keys must be distinct longs. */
  static DenseIndex of(PackedColumn column) {
    IntFunction<Object> keys = column.reader(DataTypes.LongType, false);
    LongSummaryStatistics found =
        IntStream.range(0, column.rows)
            .mapToObj(keys)
            .filter(Objects::nonNull)
            .mapToLong(Long.class::cast)
            .summaryStatistics();
    long span = found.getMax() - found.getMin(); // negative if it overflows
    if (found.getCount() == 0 || span < 0 || span >= PLACES_PER_KEY * column.rows + FREE_PLACES) {
      return NONE;
    }
    DenseIndex index = new DenseIndex(found.getMin(), Math.toIntExact(span + 1));
    for (int row = 0; row < column.rows; row++) {
      Long key = (Long) keys.apply(row);
      if (key == null) {
        index.rowOfNull = row;
      } else {
        index.rows[(int) (key - index.least)] = row + 1;
      }
    }
    return index;
  }

  /** The key's row, or -1. */
  int find(long key) {
    long place = key - least;
    return place >= 0 && place < rows.length ? rows[(int) place] - 1 : -1;
  }

  int rowOfNull() {
    return rowOfNull;
  }
}
