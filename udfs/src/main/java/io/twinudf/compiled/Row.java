package io.twinudf.compiled;

import java.util.Arrays;

/** One row's run of a compiled UDF: its error, its limits, and the primitives that use memory. */
public abstract class Row extends Boxes {
  /** The constants of the class that this thread is loading. */
  static final ThreadLocal<byte[]> POOL = new ThreadLocal<>();

  private static final long MOST_STEPS = 1L << 28;
  private static final long MOST_BYTES = 1L << 28;
  private static final int ITEM_BYTES = 16; // as on the GPU
  private static final long EACH_BYTE = 0x0101010101010101L;
  private static final Object[] NO_VALUES = {};

  private long error;
  private long steps;
  private boolean explaining;
  private Object kind;
  private Object message;
  private Text place;

  public abstract Row another();

  public abstract Object run(Object[] arguments);

  /** For a row that has failed while explaining. */
  final String report() {
    String text = kind + (String.valueOf(message).isEmpty() ? "" : ": " + message);
    return (error < 0 ? "A compiled UDF stopped: " + message + "." : text) + "\n  " + place;
  }

  public final void explainAlways() {
    explaining = true;
  }

  public final boolean explaining() {
    return explaining;
  }

  public final boolean failed() {
    return error != 0;
  }

  public final boolean failed_fatally() {
    return error < 0;
  }

  public final void fail(long number) {
    error = number;
    place = null;
  }

  public final void describe(Text name, Text text) {
    kind = name;
    message = text;
  }

  public final void locate(Text site) {
    place = place == null ? site : place;
  }

  public final Failure take_error() {
    Failure saved = new Failure(error, kind, message, place);
    error = 0;
    return saved;
  }

  public final void restore_error(Failure saved) {
    error = saved.number;
    kind = saved.kind;
    message = saved.message;
    place = saved.place;
  }

  public static boolean error_is(Failure saved, long number) {
    return saved.number == number;
  }

  public static Text message_of(Failure saved) {
    return (Text) saved.message;
  }

  private void stop(String why) {
    fail(-1);
    message = why;
  }

  public final void spend(long count) {
    steps += count;
  }

  public final void check_steps() {
    if (steps > MOST_STEPS) {
      stop("a row took over 268 million steps, so a loop may be endless");
    }
  }

  private boolean affords(long bytes) {
    steps += bytes >> 3;
    if (bytes > MOST_BYTES) {
      stop("a row asked for more than 256 MiB");
    }
    return bytes <= MOST_BYTES;
  }

  public static Text constant(int start, int size, boolean ascii) {
    return new Text(POOL.get(), start, size, ascii);
  }

  public static long size(Text text) {
    return text.size;
  }

  public static boolean is_ascii(Text text) {
    return text.ascii;
  }

  public static Text as_str(Text text, boolean ascii) {
    return text.ascii == ascii ? text : new Text(text.data, text.start, text.size, ascii);
  }

  public static Text view(Text text, long start, long stop) {
    return new Text(text.data, text.start + (int) start, (int) (stop - start), text.ascii);
  }

  public static long byte_at(Text text, long at) {
    return text.data[text.start + (int) at] & 0xFF;
  }

  public static void store(Text text, long at, long value) {
    text.data[text.start + (int) at] = (byte) value;
  }

  public static long word32(Text text, long index) {
    return (int) Text.INTS.get(text.data, text.start + 4 * (int) index) & 0xFFFFFFFFL;
  }

  public static long word64(Text text, long index) {
    return (long) Text.LONGS.get(text.data, text.start + 8 * (int) index);
  }

  public static void store32(Text text, long index, long word) {
    Text.INTS.set(text.data, text.start + 4 * (int) index, (int) word);
  }

  public static long copy(Text into, long at, Text text) {
    System.arraycopy(text.data, text.start, into.data, into.start + (int) at, text.size);
    return at + text.size;
  }

  public final Text buffer(long size) {
    int granted = affords(size) ? (int) size : 0;
    return new Text(new byte[granted], 0, granted, false);
  }

  public static long end_of_ink(Text text, long at) {
    int place = text.start + (int) at;
    int end = text.start + text.size;
    for (; place < end && place + 8 <= text.data.length; place += 8) {
      long word = (long) Text.LONGS.get(text.data, place);
      long others = (word | word - 33 * EACH_BYTE) & 0x80 * EACH_BYTE;
      if (others != 0) {
        return Math.min(place + (Long.numberOfTrailingZeros(others) >> 3), end) - text.start;
      }
    }
    while (place < end && text.data[place] > 32) {
      place++;
    }
    return Math.min(place, end) - text.start;
  }

  public static long end_of_marked(Text text, long at, Text marks, long first, long mark) {
    byte[] data = text.data;
    byte[] table = marks.data;
    int base = marks.start + (int) first;
    int place = text.start + (int) at;
    int end = text.start + text.size;
    while (place < end && table[base + (data[place] & 0xFF)] == (byte) mark) {
      place++;
    }
    return place - text.start;
  }

  /** Eight bytes at a time, and so the copy is padded. A short word often needs no copy. */
  public final Text flip_letters(Text text, long first) {
    int same = 0;
    while (same < text.size && (char) (text.data[text.start + same] - first) >= 26) {
      same++;
    }
    if (same == text.size || !affords(text.size)) {
      return text;
    }
    byte[] made = new byte[text.size + 7 & ~7];
    System.arraycopy(text.data, text.start, made, 0, text.size);
    for (int at = 0; at < made.length; at += 8) {
      long word = (long) Text.LONGS.get(made, at);
      long low = word & 0x7F * EACH_BYTE;
      long letters = low + (128 - first) * EACH_BYTE & ~(low + (102 - first) * EACH_BYTE) & ~word;
      Text.LONGS.set(made, at, word ^ (letters & 0x80 * EACH_BYTE) >>> 2);
    }
    return new Text(made, 0, text.size, text.ascii);
  }

  public final Text extended(Text text, long extra) {
    Text made = buffer(text.size + extra);
    if (!failed()) {
      copy(made, 0, text);
    }
    return made;
  }

  public final Items new_list(long room) {
    steps += 2 * room + 2;
    return new Items(room == 0 ? NO_VALUES : new Object[(int) room], 0, Items.LIST);
  }

  public final Items new_tuple(long count) {
    return filled(count, Items.TUPLE);
  }

  public final Items new_hashed(long count) {
    return filled(count, Items.HASHED);
  }

  public final Items new_record(long count) {
    return filled(count, Items.RECORD);
  }

  private Items filled(long count, byte tag) {
    steps += 2 * count + 2;
    return new Items(new Object[(int) count], (int) count, tag);
  }

  public static long count(Items items) {
    return items.count;
  }

  public static void shrink(Items items, long count) {
    items.count = (int) count;
  }

  public static Object item(Items items, long at) {
    return items.values[(int) at];
  }

  public static void put(Items items, long at, Object value) {
    items.values[(int) at] = value;
  }

  public final void push(Items items, Object value) {
    if (items.count == items.values.length) {
      int room = Math.max(12, 2 * items.count);
      if (!affords((long) room * ITEM_BYTES)) {
        return;
      }
      items.values = Arrays.copyOf(items.values, room);
    }
    items.values[items.count++] = value;
  }
}
