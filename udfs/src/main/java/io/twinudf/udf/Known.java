package io.twinudf.udf;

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
public final class Known {
  private static final Map<PythonFunction, Known> ALL =
      Collections.synchronizedMap(
          new ReferenceIdentityMap<>(ReferenceStrength.WEAK, ReferenceStrength.HARD));

  /** By all that they depend on. */
  final Map<Object, Verdict> verdicts = new ConcurrentHashMap<>();

  volatile boolean isWanted, isStrict;
  volatile Verdict latest;

  static Known of(PythonFunction function) {
    return ALL.computeIfAbsent(function, absent -> new Known());
  }

  /** What became of it when it was last planned, or null. */
  public static Verdict latest(PythonFunction function) {
    return of(function).latest;
  }
}
