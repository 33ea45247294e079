package io.twinudf.compiled;

import java.nio.charset.StandardCharsets;
import org.apache.spark.sql.catalyst.expressions.SpecializedGetters;

/** The class that a compiled UDF extends. One instance runs one thread's rows, and ends each. */
public abstract class Row extends Columns {
  /** The constants of the class that this thread is loading. */
  static final ThreadLocal<byte[]> LOADING = new ThreadLocal<>();

  final Thread owner = Thread.currentThread();

  private final byte[] constants;
  private final boolean readsMessages;
  private boolean explaining;
  private long error;
  private long name;
  private long site;
  private long message;
  private byte[] messageMemory;

  protected Row(byte[] constants, boolean readsMessages) {
    this.constants = messageMemory = constants;
    this.readsMessages = explaining = readsMessages;
  }

  protected static byte[] loadingConstants() {
    return LOADING.get();
  }

  public abstract Object run(SpecializedGetters arguments);

  /** A row that fails is run again, to work out its message. */
  public final Object evaluate(SpecializedGetters arguments) {
    startRow();
    error = 0;
    try {
      Object result = run(arguments);
      if (error == 0) {
        return result;
      }
    } catch (Stop stop) {
      if (stop.getMessage() != null || stop.reason == Stop.UNREACHABLE || explaining) {
        throw new PythonError("A compiled UDF stopped: " + why(stop) + "." + place());
      }
    }
    if (explaining) {
      String text = text(messageMemory, message);
      throw new PythonError(text(constants, name) + (text.isEmpty() ? "" : ": " + text) + place());
    }
    try {
      explaining = true;
      return evaluate(arguments);
    } finally {
      explaining = readsMessages;
    }
  }

  private String why(Stop stop) {
    if (stop.reason == Stop.UNREACHABLE) {
      return "twinudf has a bug: a path that cannot run has run";
    }
    return stop.getMessage() == null ? text(messageMemory, message) : stop.getMessage();
  }

  private String place() {
    return "\n  " + text(constants, site);
  }

  private static String text(byte[] memory, long span) {
    return new String(memory, start(span), size(span), StandardCharsets.UTF_8);
  }

  public static RuntimeException stop(int reason) {
    return new Stop(reason, null);
  }

  public final boolean explaining() {
    return explaining;
  }

  public final boolean failed() {
    return error != 0;
  }

  public final void fail(long number) {
    error = number;
  }

  /** The name is a constant. */
  public final void describe(byte[] pool, long name, byte[] memory, long message) {
    this.name = name;
    this.messageMemory = memory;
    this.message = message;
  }

  public final void locate(long site) {
    this.site = site;
  }

  public final long take_error() {
    long taken = error;
    error = 0;
    return taken;
  }

  public final long error_name() {
    return name;
  }

  public final long error_site() {
    return site;
  }

  public final long error_message() {
    return message;
  }

  public final byte[] error_memory() {
    return messageMemory;
  }

  public static long unless_wide(long low, boolean isWide) {
    if (isWide) {
      throw new Stop(
          Stop.UNREPRESENTABLE, "an integer went past 64 bits, which a compiled UDF cannot hold");
    }
    return low;
  }

  public static long checked_add(long a, long b) {
    long sum = a + b;
    return unless_wide(sum, ((a ^ sum) & (b ^ sum)) < 0);
  }

  public static long checked_sub(long a, long b) {
    long difference = a - b;
    return unless_wide(difference, ((a ^ b) & (a ^ difference)) < 0);
  }

  public static long checked_mul(long a, long b) {
    long product = a * b;
    return unless_wide(product, Math.multiplyHigh(a, b) != product >> 63);
  }

  public static long checked_shl(long a, long bits) {
    long shifted = wrapping_shl(a, bits);
    return unless_wide(shifted, shifted >> Math.min(bits, 63) != a);
  }
}
