package io.twinudf.compiled;

/**
 * Ends a row that the twin cannot finish. {@link Row} catches it and gives it as the row's result,
 * so no generated caller need test for it.
 */
public final class HandOver extends RuntimeException {
  private static final long serialVersionUID = 1;

  /** The causes that every program has, as ir/causes.py numbers them. */
  public static final int RAISED = 0,
      WIDE_INTEGER = 1,
      STEPS = 2,
      MEMORY = 3,
      UNREACHABLE = 4,
      FOLLOWS = 5;

  public final int cause;

  HandOver(int cause) {
    super(null, null, false, false);
    this.cause = cause;
  }
}
