package io.twinudf.udf;

import io.twinudf.service.Python;
import java.nio.charset.StandardCharsets;
import java.util.Collections;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.commons.collections4.map.AbstractReferenceMap.ReferenceStrength;
import org.apache.commons.collections4.map.ReferenceIdentityMap;
import org.apache.spark.api.python.PythonFunction;

/**
 * What the driver knows of one Python function. It lasts as long as some column, plan or registry
 * holds the function, and so does what was compiled from it.
 */
public final class FunctionState {
  private static final Map<PythonFunction, FunctionState> ALL =
      Collections.synchronizedMap(
          new ReferenceIdentityMap<>(ReferenceStrength.WEAK, ReferenceStrength.HARD));

  /** By all that they depend on. */
  final Map<Object, Verdict> verdicts = new ConcurrentHashMap<>();

  /** Whether it is of {@code twinudf.udf}, and was made with {@code strict}. */
  volatile boolean isExplicit, isStrict;

  volatile Verdict latest;

  /**
   * A Connect client marks a function at the end of its pickle: see service/connect_metadata.py.
   */
  private FunctionState(PythonFunction function) {
    byte[] command = Python.commandOf(function);
    int start = Math.max(0, command.length - 16);
    String end = new String(command, start, command.length - start, StandardCharsets.ISO_8859_1);
    isStrict = end.endsWith("twinudf:s");
    isExplicit = isStrict || end.endsWith("twinudf:e");
  }

  static FunctionState of(PythonFunction function) {
    return ALL.computeIfAbsent(function, FunctionState::new);
  }

  /** What became of it when it was last planned, or null. */
  public static Verdict latest(PythonFunction function) {
    return of(function).latest;
  }
}
