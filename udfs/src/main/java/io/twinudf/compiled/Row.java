package io.twinudf.compiled;

import org.apache.spark.sql.catalyst.expressions.SpecializedGetters;

/** The class that a compiled UDF extends. One instance runs one thread's rows, and ends each. */
public abstract class Row extends Columns {
  /** The constants of the class that this thread is loading. */
  static final ThreadLocal<byte[]> LOADING = new ThreadLocal<>();

  private static final byte[] NO_TEXT = {};

  private long error;
  private long message;
  private byte[] messageMemory = NO_TEXT;

  protected static byte[] loadingConstants() {
    return LOADING.get();
  }

  public abstract Object run(SpecializedGetters arguments);

  /** Spark's internal value of the result, or a {@link HandOver}. */
  public final Object evaluate(SpecializedGetters arguments) {
    startRow();
    error = 0;
    try {
      Object result = run(arguments);
      return error == 0 ? result : new HandOver(HandOver.RAISED);
    } catch (HandOver odd) {
      return odd;
    } catch (IndexOutOfBoundsException | ClassCastException | NullPointerException fault) {
      return new HandOver(HandOver.UNREACHABLE);
    }
  }

  public static RuntimeException hand_over(int cause) {
    return new HandOver(cause);
  }

  public final boolean failed() {
    return error != 0;
  }

  public final void fail(long number) {
    error = number;
    message = 0;
  }

  public final void describe(byte[] memory, long message) {
    this.messageMemory = memory;
    this.message = message;
  }

  public final long take_error() {
    long taken = error;
    error = 0;
    return taken;
  }

  public final long error_message() {
    return message;
  }

  public final byte[] error_memory() {
    return messageMemory;
  }

  public static long unless_wide(long low, boolean isWide) {
    if (isWide) {
      throw new HandOver(HandOver.WIDE_INTEGER);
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
