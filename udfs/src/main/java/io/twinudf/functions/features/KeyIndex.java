package io.twinudf.functions.features;

import io.twinudf.functions.Mixing;
import io.twinudf.functions.text.Utf8;
import java.security.SecureRandom;
import java.util.function.IntFunction;
import org.apache.spark.unsafe.types.UTF8String;

/**
 * Finds the row that has a key, by open addressing. native/functions/table_lookup.hpp searches the
 * same words on the GPU.
 *
 * <p>A key has one or more parts, each a UTF8String, a Long, a Double or null. A part's size is its
 * number of bytes, or -1 for null, and its words are those bytes, padded with zeros. The key's head
 * is the first word of its first part, or 0. Its later words are the rest of that part, and then
 * the size and the words of each other part.
 *
 * <p>The index starts with two words for each slot: a head, and the size of the first part above a
 * place. A free slot holds zeros. For a key with no later words the place is its row plus one, so
 * that one cache miss settles it. Any other key has its row and its later words at that place.
 */
public final class KeyIndex {
  /** So that no one can choose keys that collide. */
  public static final long SEED = new SecureRandom().nextLong();

  private final long[] words;
  private final int slots;

  /** The keys of the rows must be distinct. */
  KeyIndex(int rows, IntFunction<Object[]> keys) {
    slots = Integer.highestOneBit(2 * rows + 1) * 2;
    int size = 2 * slots;
    for (int row = 0; row < rows; row++) {
      int later = laterWords(keys.apply(row));
      size = Math.addExact(size, later == 0 ? 0 : 1 + later);
    }
    words = new long[size];
    for (int row = 0, end = 2 * slots; row < rows; row++) {
      Object[] key = keys.apply(row);
      long head = wordAt(key[0], 0);
      int at = firstSlot(key, head);
      while (words[at + 1] != 0) {
        at = nextSlot(at);
      }
      words[at] = head;
      words[at + 1] = (long) sizeOf(key[0]) << 32 | (isShort(key) ? row + 1 : end);
      if (!isShort(key)) {
        end = store(row, key, end);
      }
    }
  }

  public long[] words() {
    return words;
  }

  public int slotBits() {
    return Integer.numberOfTrailingZeros(slots);
  }

  /** The key's row, or -1. */
  int find(Object[] key) {
    long head = wordAt(key[0], 0);
    for (int at = firstSlot(key, head); words[at + 1] != 0; at = nextSlot(at)) {
      if (words[at] == head && words[at + 1] >> 32 == sizeOf(key[0])) {
        int place = (int) words[at + 1];
        if (isShort(key)) {
          return place - 1;
        }
        if (isStored(key, place + 1)) {
          return (int) words[place];
        }
      }
    }
    return -1;
  }

  /** The same for a key of one integer, with nothing boxed. */
  int find(long key) {
    for (int at = slotOf(Mixing.mixed(SEED ^ key)); words[at + 1] != 0; at = nextSlot(at)) {
      if (words[at] == key && words[at + 1] >> 32 == Long.BYTES) {
        return (int) words[at + 1] - 1;
      }
    }
    return -1;
  }

  private int firstSlot(Object[] key, long head) {
    long hash = Mixing.mixed(SEED ^ head);
    for (int i = 0; i < key.length; i++) {
      int size = sizeOf(key[i]);
      hash = i == 0 ? hash : Mixing.mixed(hash ^ size);
      for (int at = i == 0 ? Long.BYTES : 0; at < size; at += Long.BYTES) {
        hash = Mixing.mixed(hash ^ wordAt(key[i], at));
      }
    }
    return slotOf(hash);
  }

  private int slotOf(long hash) {
    return 2 * ((int) hash & slots - 1);
  }

  private int nextSlot(int at) {
    return at + 2 & 2 * slots - 1;
  }

  /** Returns the place after the key. */
  private int store(int row, Object[] key, int start) {
    int place = start;
    words[place++] = row;
    for (int i = 0; i < key.length; i++) {
      int size = sizeOf(key[i]);
      if (i > 0) {
        words[place++] = size;
      }
      for (int at = i == 0 ? Long.BYTES : 0; at < size; at += Long.BYTES) {
        words[place++] = wordAt(key[i], at);
      }
    }
    return place;
  }

  private boolean isStored(Object[] key, int start) {
    for (int i = 0, place = start; i < key.length; i++) {
      int size = sizeOf(key[i]);
      if (i > 0 && words[place++] != size) {
        return false;
      }
      for (int at = i == 0 ? Long.BYTES : 0; at < size; at += Long.BYTES) {
        if (words[place++] != wordAt(key[i], at)) {
          return false;
        }
      }
    }
    return true;
  }

  private static boolean isShort(Object[] key) {
    return key.length == 1 && sizeOf(key[0]) <= Long.BYTES;
  }

  private static int laterWords(Object[] key) {
    int count = Math.max(sizeOf(key[0]) - 1, 0) / Long.BYTES;
    for (int i = 1; i < key.length; i++) {
      count += 1 + (sizeOf(key[i]) + Long.BYTES - 1) / Long.BYTES;
    }
    return count;
  }

  private static int sizeOf(Object part) {
    if (part instanceof UTF8String) {
      return ((UTF8String) part).numBytes();
    }
    return part == null ? -1 : Long.BYTES;
  }

  private static long wordAt(Object part, int at) {
    if (part instanceof UTF8String) {
      return wordAt((UTF8String) part, at);
    }
    if (part instanceof Double) {
      return Double.doubleToRawLongBits((Double) part);
    }
    return part == null ? 0 : (Long) part;
  }

  /** Up to eight bytes from {@code at}, the first one lowest. */
  static long wordAt(UTF8String text, int at) {
    if (text.numBytes() - at >= Long.BYTES) {
      return Utf8.wordAt(text, at);
    }
    long word = 0;
    for (int i = text.numBytes() - 1; i >= at; i--) {
      word = word << 8 | Utf8.byteAt(text, i);
    }
    return word;
  }
}
