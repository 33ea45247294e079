package io.twinudf.compiled;

import java.util.Arrays;
import org.apache.spark.TaskContext;

/**
 * A row's memory and its limits. Buffers are cut from a chunk, which the next row uses again. A row
 * that outgrows it takes further chunks, and the collector frees those that nothing refers to.
 */
public abstract class Memory extends StringViews {
  private static final long MOST_STEPS = 1L << 28;
  private static final long MOST_BYTES = 1L << 28;
  private static final long STEPS_BETWEEN_CHECKS = 1 << 20;
  private static final int LEAST_CHUNK = 1 << 12;
  private static final int LARGEST_REUSED_CHUNK = 1 << 20;

  /** A row that has allocated this much is to blame if the heap is nearly full. */
  private static final long GREEDY = 64 << 20;

  private static final long[] NO_WORDS = {};
  private static final Object[] NO_REFERENCES = {};

  private byte[] reused = new byte[LEAST_CHUNK];
  private byte[] chunk = reused;
  private int top;
  private long allocated;
  private Items cache;

  /** Of all rows, so that many short ones also notice that the job is cancelled. */
  private long steps;

  private long firstStep;
  private long nextCheck;

  final void startRow() {
    if (chunk != reused) {
      reused = reused.length < LARGEST_REUSED_CHUNK ? new byte[4 * reused.length] : reused;
      chunk = reused;
    }
    top = 0;
    allocated = 0;
    cache = null;
    firstStep = steps;
  }

  final boolean isReused(byte[] memory) {
    return memory == reused;
  }

  public final void spend(long count) {
    steps += count;
  }

  public final void check_steps() {
    if (steps > nextCheck) {
      checkLimits();
    }
  }

  private void checkLimits() {
    nextCheck = steps + STEPS_BETWEEN_CHECKS;
    if (TaskContext.get() != null) {
      TaskContext.get().killTaskIfInterrupted();
    }
    if (steps - firstStep > MOST_STEPS) {
      throw new HandOver(HandOver.STEPS);
    }
    claim(0);
  }

  /** Before an allocation. Only the collector knows how much of what a row took is still in use. */
  private void claim(long bytes) {
    if (bytes > MOST_BYTES) {
      throw new HandOver(HandOver.MEMORY);
    }
    allocated += bytes;
    if (allocated > GREEDY && heapShare(bytes) > 0.8) {
      System.gc();
      if (heapShare(bytes) > 0.7) {
        throw new HandOver(HandOver.MEMORY);
      }
    }
  }

  private static double heapShare(long more) {
    Runtime jvm = Runtime.getRuntime();
    return (jvm.totalMemory() - jvm.freeMemory() + more) / (double) jvm.maxMemory();
  }

  public final byte[] chunk() {
    return chunk;
  }

  public final long buffer(long size) {
    if (size > chunk.length - Long.BYTES - top) {
      newChunk(size);
    }
    steps += size >> 3;
    top += (int) size;
    return spanOf(top - size, size);
  }

  private void newChunk(long size) {
    long room = Math.max(size, Math.min(2L * chunk.length, LARGEST_REUSED_CHUNK));
    claim(room);
    chunk = new byte[(int) room + Long.BYTES];
    top = 0;
  }

  public final long extended(byte[] memory, long span, long extra) {
    if (memory == chunk
        && start(span) + size(span) == top
        && extra <= chunk.length - Long.BYTES - top) {
      buffer(extra);
      return spanOf(start(span), size(span) + extra);
    }
    long made = buffer(size(span) + extra);
    copy(chunk, made, 0, memory, span);
    return made;
  }

  public final Items new_items(long count, long room, long words, long references) {
    Items items = new Items();
    items.words = room * words == 0 ? NO_WORDS : new long[(int) (room * words)];
    items.references =
        room * references == 0 ? NO_REFERENCES : new Object[(int) (room * references)];
    items.count = (int) count;
    items.room = (int) room;
    steps += 8 + room * (words + references);
    allocated += 64 + 8 * room * (words + references);
    return items;
  }

  public final Items cached_items(long words, long references) {
    return cache = cache == null ? new_items(0, 0, words, references) : cache;
  }

  public final long append_item(Items items, long words, long references) {
    if (items.count == items.room) {
      grow(items, (int) words, (int) references);
    }
    return items.count++;
  }

  private void grow(Items items, int words, int references) {
    long room = items.room < 64 ? Math.max(8, 4 * items.room) : 2L * items.room;
    long more = (room - items.room) * Math.max(words + references, 1);
    claim(8 * more);
    steps += more;
    items.words = words == 0 ? NO_WORDS : Arrays.copyOf(items.words, (int) room * words);
    items.references =
        references == 0 ? NO_REFERENCES : Arrays.copyOf(items.references, (int) room * references);
    items.room = (int) room;
  }

  public static long count(Items items) {
    return items.count;
  }

  public static void shrink(Items items, long count) {
    items.count = (int) count;
  }

  public static long load_word(Items items, long at, long words, long references, long k) {
    return items.words[(int) (at * words + k)];
  }

  public static Object load_reference(Items items, long at, long words, long references, long k) {
    return items.references[(int) (at * references + k)];
  }

  public static void store_word(
      Items items, long at, long words, long references, long k, long word) {
    items.words[(int) (at * words + k)] = word;
  }

  public static void store_reference(
      Items items, long at, long words, long references, long k, Object reference) {
    items.references[(int) (at * references + k)] = reference;
  }
}
