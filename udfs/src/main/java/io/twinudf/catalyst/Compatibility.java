package io.twinudf.catalyst;

import java.io.IOException;
import java.net.URISyntaxException;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkEnv;
import org.slf4j.LoggerFactory;

/**
 * Probes, once, whether this Spark has the internals that twinudf uses. A vendor's fork may not,
 * and a job would otherwise find that out in the middle of a task.
 */
public final class Compatibility {
  private static final String MISMATCH = probe();

  private static boolean hasLogged;

  /** The first way in which this Spark differs, or null. */
  public String mismatch() {
    return MISMATCH;
  }

  /** Throws if there is one. */
  static void require() {
    if (MISMATCH != null) {
      throw new UnsupportedOperationException(message("cannot run"));
    }
  }

  /** Whether the extension may install itself. If not, the log and Spark's settings say why. */
  public static synchronized boolean allowsTheExtension() {
    if (MISMATCH == null) {
      return true;
    }
    SparkConf conf = SparkEnv.get().conf();
    if (conf.getBoolean("spark.twinudf.strict", false)) {
      require();
    }
    conf.set("spark.twinudf.mismatch", MISMATCH); // a Spark Connect client can read only this
    if (!hasLogged && conf.getBoolean("spark.twinudf.logsMismatch", true)) {
      LoggerFactory.getLogger(Compatibility.class).warn(message("leaves UDFs in Python"));
    }
    hasLogged = true;
    return false;
  }

  private static String message(String outcome) {
    return String.format(
        "twinudf %s on this Spark, which differs from Apache Spark 3.5 to 4.3 (%s).",
        outcome, MISMATCH);
  }

  private static String probe() {
    try {
      ReflectedMembers.check();
      Linkage.check();
      return null;
    } catch (UnsupportedOperationException e) {
      return e.getMessage();
    } catch (IOException
        | NoSuchFieldException
        | URISyntaxException
        | RuntimeException
        | LinkageError e) {
      return e.toString();
    }
  }
}
