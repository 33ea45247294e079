package io.twinudf.compiled;

/** The primitives on values whose type only the row knows. None is null. */
public abstract class Boxes extends Numbers {
  private record Bytes(Text text) {}

  private record Date(long days) {}

  private record Span(long microseconds) {}

  private static final Object UNBOUND = new Object();

  public static Object unbound() {
    return UNBOUND;
  }

  public static boolean is_unbound(Object x) {
    return x == UNBOUND;
  }

  public static boolean is_none(Object x) {
    return x == null;
  }

  public static boolean is_bool(Object x) {
    return x instanceof Boolean;
  }

  public static Object box_bool(boolean x) {
    return x;
  }

  public static boolean unbox_bool(Object x) {
    return (Boolean) x;
  }

  public static boolean is_int(Object x) {
    return x instanceof Long;
  }

  public static Object box_int(long x) {
    return x;
  }

  public static long unbox_int(Object x) {
    return (Long) x;
  }

  public static boolean is_float(Object x) {
    return x instanceof Double;
  }

  public static Object box_float(double x) {
    return x;
  }

  public static double unbox_float(Object x) {
    return (Double) x;
  }

  public static boolean is_str(Object x) {
    return x instanceof Text;
  }

  public static Object box_str(Text x) {
    return x;
  }

  public static Text unbox_str(Object x) {
    return (Text) x;
  }

  public static boolean is_bytes(Object x) {
    return x instanceof Bytes;
  }

  public static Object box_bytes(Text x) {
    return new Bytes(x);
  }

  public static Text unbox_bytes(Object x) {
    return ((Bytes) x).text;
  }

  public static boolean is_list(Object x) {
    return x instanceof Items items && items.tag == Items.LIST;
  }

  public static Object box_list(Items x) {
    return x;
  }

  public static Items unbox_list(Object x) {
    return (Items) x;
  }

  public static boolean is_tuple(Object x) {
    return x instanceof Items items && items.tag == Items.TUPLE;
  }

  public static Object box_tuple(Items x) {
    return x;
  }

  public static Items unbox_tuple(Object x) {
    return (Items) x;
  }

  public static boolean is_hashed(Object x) {
    return x instanceof Items items && items.tag == Items.HASHED;
  }

  public static Object box_hashed(Items x) {
    return x;
  }

  public static Items unbox_hashed(Object x) {
    return (Items) x;
  }

  public static boolean is_record(Object x) {
    return x instanceof Items items && items.tag == Items.RECORD;
  }

  public static Object box_record(Items x) {
    return x;
  }

  public static Items unbox_record(Object x) {
    return (Items) x;
  }

  public static boolean is_date(Object x) {
    return x instanceof Date;
  }

  public static Object box_date(long x) {
    return new Date(x);
  }

  public static long unbox_date(Object x) {
    return ((Date) x).days;
  }

  public static boolean is_span(Object x) {
    return x instanceof Span;
  }

  public static Object box_span(long x) {
    return new Span(x);
  }

  public static long unbox_span(Object x) {
    return ((Span) x).microseconds;
  }
}
