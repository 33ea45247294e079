package io.twinudf.adapters;

/**
 * A function as a Java UDF. A subclass names its UDF interface itself, because registerJavaFunction
 * looks for the result type there and nowhere else.
 */
@SuppressWarnings("unchecked")
public abstract class JavaAdapter implements Adapter {

  /** For UDF1. */
  public abstract static class Unary<A, R> extends JavaAdapter {

    public R call(A a) {
      return (R) evaluateRow(a);
    }
  }

  /** For UDF2. */
  public abstract static class Binary<A, B, R> extends JavaAdapter {

    public R call(A a, B b) {
      return (R) evaluateRow(a, b);
    }
  }

  /** For UDF4. */
  public abstract static class Quaternary<A, B, C, D, R> extends JavaAdapter {

    public R call(A a, B b, C c, D d) {
      return (R) evaluateRow(a, b, c, d);
    }
  }
}
