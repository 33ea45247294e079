package io.twinudf.compiled;

/** The primitives on numbers, under the names that ir/primitives/ declares. */
public abstract class Numbers {
  public static long wrapping_shl(long a, long bits) {
    return bits < 64 ? a << bits : 0;
  }

  public static long floor_mod(long a, long b) {
    return Math.floorMod(a, b);
  }

  public static long rotated32(long word, long bits) {
    return Integer.rotateLeft((int) word, (int) bits) & 0xFFFFFFFFL;
  }

  public static long high_product(long a, long b) {
    return Math.multiplyHigh(a, b);
  }

  public static double to_float(long a) {
    return a;
  }

  public static long to_int(double x) {
    return (long) x;
  }

  public static long to_bits(double x) {
    return Double.doubleToRawLongBits(x);
  }

  public static double from_bits(long bits) {
    return Double.longBitsToDouble(bits);
  }

  public static double c_fmod(double x, double y) {
    return x % y;
  }

  public static double c_fabs(double x) {
    return Math.abs(x);
  }

  public static double c_floor(double x) {
    return Math.floor(x);
  }

  public static double c_rint(double x) {
    return Math.rint(x);
  }

  public static double c_sqrt(double x) {
    return Math.sqrt(x);
  }

  public static double c_exp(double x) {
    return Math.exp(x);
  }

  public static double c_expm1(double x) {
    return Math.expm1(x);
  }

  public static double c_log(double x) {
    return Math.log(x);
  }

  public static double c_log10(double x) {
    return Math.log10(x);
  }

  public static double c_log1p(double x) {
    return Math.log1p(x);
  }

  public static double c_sin(double x) {
    return Math.sin(x);
  }

  public static double c_cos(double x) {
    return Math.cos(x);
  }

  public static double c_tan(double x) {
    return Math.tan(x);
  }

  public static double c_asin(double x) {
    return Math.asin(x);
  }

  public static double c_acos(double x) {
    return Math.acos(x);
  }

  public static double c_atan(double x) {
    return Math.atan(x);
  }

  public static double c_sinh(double x) {
    return Math.sinh(x);
  }

  public static double c_cosh(double x) {
    return Math.cosh(x);
  }

  public static double c_tanh(double x) {
    return Math.tanh(x);
  }

  public static double c_copysign(double x, double y) {
    return Math.copySign(x, y);
  }

  public static double c_pow(double x, double y) {
    return Math.pow(x, y);
  }

  public static double c_atan2(double x, double y) {
    return Math.atan2(x, y);
  }

  public static double c_hypot(double x, double y) {
    return Math.hypot(x, y);
  }
}
