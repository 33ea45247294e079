package io.twinudf.udf;

import java.util.Arrays;
import java.util.Iterator;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.unsafe.Platform;

/**
 * Copies of rows, which are all added and then read once. The first stay in an array, since a
 * {@link SpillingQueue} takes a whole page of memory, and longer for each row.
 */
public final class RowBuffer implements Iterator<UnsafeRow> {
  private static final int MOST_IN_THE_ARRAY = 4 << 20;

  /** Each row's size, in a long so that the row is aligned, and then its bytes. */
  private byte[] first = {};

  private int written, read, fields;
  private SpillingQueue rest;
  private long bytes, left;

  public void add(UnsafeRow row) {
    int size = row.getSizeInBytes();
    fields = row.numFields();
    if (rest == null && size <= MOST_IN_THE_ARRAY - Long.BYTES - written) {
      int end = written + Long.BYTES + size;
      if (end > first.length) {
        first = Arrays.copyOf(first, Math.min(2 * end, MOST_IN_THE_ARRAY));
      }
      long at = Platform.BYTE_ARRAY_OFFSET + written;
      Platform.putLong(first, at, size);
      row.writeToMemory(first, at + Long.BYTES);
      written = end;
    } else {
      rest = rest == null ? new SpillingQueue(fields) : rest;
      rest.add(row);
    }
    bytes += size;
    left++;
  }

  public long bytes() {
    return bytes;
  }

  @Override
  public boolean hasNext() {
    return left > 0;
  }

  /** It is valid until the next. */
  @Override
  public UnsafeRow next() {
    left--;
    if (read == written) {
      return rest.remove();
    }
    long at = Platform.BYTE_ARRAY_OFFSET + read;
    UnsafeRow row = new UnsafeRow(fields);
    row.pointTo(first, at + Long.BYTES, (int) Platform.getLong(first, at));
    read += Long.BYTES + row.getSizeInBytes();
    return row;
  }

  /** Drops the rows and frees the task's memory. It may then be filled again. */
  public void close() {
    if (rest != null) {
      rest.close();
      rest = null;
    }
    bytes = left = written = read = 0;
  }
}
