package io.twinudf.compiled;

/** What a compiled UDF raised: Python's type and message, and the user's line. */
public final class PythonError extends RuntimeException {
  private static final long serialVersionUID = 1;

  PythonError(String message) {
    super(message);
  }
}
