package io.twinudf.compiled;

/**
 * Ends a row that the twin cannot finish. {@link Row} catches it, so no caller need test for it.
 */
final class Stop extends RuntimeException {
  private static final long serialVersionUID = 1;

  /** As ir/nodes.py numbers the reasons. */
  static final int LIMIT = 1, UNREPRESENTABLE = 2, UNREACHABLE = 4;

  final int reason;

  /** With no message if the program has one, which it works out only while explaining. */
  Stop(int reason, String message) {
    super(message, null, false, false);
    this.reason = reason;
  }
}
