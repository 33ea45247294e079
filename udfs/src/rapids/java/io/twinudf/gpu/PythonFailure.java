package io.twinudf.gpu;

import io.twinudf.catalyst.Reflection;

/**
 * Carries a worker's failure past the plugin, which would wrap an Exception in one of its own.
 * PySpark raises its PythonException only if that is the very cause of the job's failure.
 */
final class PythonFailure extends Throwable {
  private static final long serialVersionUID = 1;

  private PythonFailure(Exception failure) {
    super(failure);
  }

  static RuntimeException carrying(Exception failure) {
    throw Reflection.rethrow(new PythonFailure(failure));
  }

  /** An executor sends a task's failure to the driver serialized, in local mode too. */
  private Object writeReplace() {
    return getCause();
  }
}
