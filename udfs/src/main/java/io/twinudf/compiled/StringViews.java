package io.twinudf.compiled;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/**
 * The primitives on texts that are there already. A text is an array and a span, so a view of one
 * is no object. A span is a size, whether it is ASCII, a start, and whether it has a header: 31, 1,
 * 31 and 1 bits.
 */
public abstract class StringViews extends Numbers {
  private static final VarHandle INTS =
      MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);
  private static final VarHandle LONGS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
  private static final long ASCII = 1L << 32;
  private static final long EACH_BYTE = 0x0101010101010101L;
  private static final long TOP_BITS = 0x80 * EACH_BYTE;

  static long spanOf(long start, long size) {
    return size << 33 | start << 1;
  }

  static int start(long span) {
    return (int) span >>> 1;
  }

  static int size(long span) {
    return (int) (span >>> 33);
  }

  public static long start_of(long span) {
    return start(span);
  }

  public static boolean is_ascii(long span) {
    return (span & ASCII) != 0;
  }

  public static boolean has_header(long span) {
    return (span & 1) != 0;
  }

  public static long with_header(long span) {
    return span | 1;
  }

  public static long behind(long span, long size) {
    return spanOf(start(span) - Long.BYTES, size);
  }

  public static long as_str(long span, boolean ascii) {
    return span & ~(ASCII | 1) | (ascii ? ASCII : 0);
  }

  public static long view(long span, long start, long stop) {
    return stop - start << 33 | (span & 0x1FFFFFFFEL) + (start << 1);
  }

  public static boolean is_same_view(byte[] a, long one, byte[] b, long other) {
    return a == b && one == other;
  }

  public static void store(byte[] memory, long span, long at, long value) {
    memory[start(span) + (int) at] = (byte) value;
  }

  public static long word32(byte[] memory, long span, long index) {
    return (int) INTS.get(memory, start(span) + 4 * (int) index) & 0xFFFFFFFFL;
  }

  public static long word64(byte[] memory, long span, long index) {
    return (long) LONGS.get(memory, start(span) + 8 * (int) index);
  }

  public static long eight_bytes(byte[] memory, long span, long at) {
    long missing = Math.max(at + 8 - size(span), 0);
    return wordAt(memory, start(span) + (int) at) & -1L >>> 8 * missing;
  }

  public static void store32(byte[] memory, long span, long index, long word) {
    INTS.set(memory, start(span) + 4 * (int) index, (int) word);
  }

  public static void overwrite(byte[] memory, long span, long index, long word) {
    store32(memory, span, 2 * index, word);
    store32(memory, span, 2 * index + 1, word >> 32);
  }

  public static long copy(byte[] into, long room, long at, byte[] memory, long span) {
    int size = size(span);
    if (size == 1) {
      into[start(room) + (int) at] = memory[start(span)];
    } else {
      System.arraycopy(memory, start(span), into, start(room) + (int) at, size);
    }
    return at + size;
  }

  /** A new buffer is the last of its chunk, and has a spare word after it to write into. */
  public static void copy_flipped(byte[] into, long room, byte[] memory, long span, long first) {
    for (int at = 0; at < size(span); at += 8) {
      long word = wordAt(memory, start(span) + at);
      long low = word & ~TOP_BITS;
      long letters = low + (128 - first) * EACH_BYTE & ~(low + (102 - first) * EACH_BYTE) & ~word;
      LONGS.set(into, start(room) + at, word ^ (letters & TOP_BITS) >>> 2);
    }
  }

  /** Eight bytes, with zeros past the end of the array. */
  private static long wordAt(byte[] memory, int at) {
    return at <= memory.length - 8 ? (long) LONGS.get(memory, at) : lastBytes(memory, at);
  }

  private static long lastBytes(byte[] memory, int at) {
    if (memory.length >= 8) {
      return (long) LONGS.get(memory, memory.length - 8) >>> 8 * (at + 8 - memory.length);
    }
    long word = 0;
    for (int i = memory.length - 1; i >= at; i--) {
      word = word << 8 | memory[i] & 0xFF;
    }
    return word;
  }

  /** From the top bits of the word at {@code at}, of which the lowest ends a run. */
  private static long firstMarked(long span, int at, long marks) {
    return Math.min(at + (Long.numberOfTrailingZeros(marks) >> 3), size(span));
  }

  public static long skip_ascii(byte[] memory, long span, long from) {
    for (int at = (int) from; at < size(span); at += 8) {
      long ends = wordAt(memory, start(span) + at) & TOP_BITS;
      if (ends != 0) {
        return firstMarked(span, at, ends);
      }
    }
    return size(span);
  }

  public static long skip_graphic(byte[] memory, long span, long from) {
    for (int at = (int) from; at < size(span); at += 8) {
      long word = wordAt(memory, start(span) + at);
      long ends = (word | word - 33 * EACH_BYTE) & TOP_BITS;
      if (ends != 0) {
        return firstMarked(span, at, ends);
      }
    }
    return size(span);
  }

  public static long skip_word(byte[] memory, long span, long from) {
    for (int at = (int) from; at < size(span); at += 8) {
      long word = wordAt(memory, start(span) + at);
      long low = word & ~TOP_BITS;
      long isC2 = ~((low ^ 0x42 * EACH_BYTE) + ~TOP_BITS);
      long isE1ToE3 = low + 0x1F * EACH_BYTE & ~(low + 0x1C * EACH_BYTE);
      long ends = (~(word | low + 0x5F * EACH_BYTE) | word & (isC2 | isE1ToE3)) & TOP_BITS;
      if (ends != 0) {
        return firstMarked(span, at, ends);
      }
    }
    return size(span);
  }

  public static long skip_others(byte[] memory, long span, long from, long wanted) {
    for (int at = (int) from; at < size(span); at += 8) {
      long word = wordAt(memory, start(span) + at) ^ wanted * EACH_BYTE;
      long ends = word - EACH_BYTE & ~word & TOP_BITS;
      if (ends != 0) {
        return firstMarked(span, at, ends);
      }
    }
    return size(span);
  }

  public static long skip_marked(
      byte[] memory, long span, long from, byte[] tables, long marks, long first, long mark) {
    int table = start(marks) + (int) first;
    int at = start(span) + (int) from;
    int end = start(span) + size(span);
    while (at < end && tables[table + (memory[at] & 0xFF)] == (byte) mark) {
      at++;
    }
    return at - start(span);
  }

  public static long count_characters(byte[] memory, long span) {
    int count = size(span);
    for (int at = 0, left = count; left > 0; at += 8, left -= 8) {
      long word = wordAt(memory, start(span) + at);
      long tails = word & ~(word << 1) & TOP_BITS;
      count -= Long.bitCount(left < 8 ? tails << 8 * (8 - left) : tails);
    }
    return count;
  }
}
