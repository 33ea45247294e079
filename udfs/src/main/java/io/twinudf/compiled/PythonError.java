package io.twinudf.compiled;

/** What a compiled UDF raised: Python's type and message, and the user's line. */
public final class PythonError extends RuntimeException {
  private static final long serialVersionUID = 1;

  PythonError(String message) {
    super(message);
  }

  /** A driver that was given the jar after it started cannot read a task's failure of our class. */
  private Object writeReplace() {
    RuntimeException plain = new RuntimeException(getMessage());
    plain.setStackTrace(getStackTrace());
    return plain;
  }
}
