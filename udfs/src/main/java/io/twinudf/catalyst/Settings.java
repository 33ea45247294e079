package io.twinudf.catalyst;

import org.apache.spark.sql.internal.SQLConf;

/** The settings of the query that is being planned or run. */
public final class Settings {
  private static final boolean HAS_GPU_TWINS =
      Settings.class.getResource("/io/twinudf/gpu/Native.class") != null;

  /**
   * {@code twinudf.explain} plans without adaptive execution, and keeps the session's choice here.
   */
  static final String WOULD_ADAPT = "spark.twinudf.wouldAdapt";

  private Settings() {}

  public static boolean plansAdaptively() {
    return isOn(WOULD_ADAPT, SQLConf.get().adaptiveExecutionEnabled());
  }

  /** Whether the plugin is to plan the query, and this is the jar that has kernels for it. */
  public static boolean usesGpuTwins() {
    return HAS_GPU_TWINS && usesThePlugin();
  }

  public static boolean usesThePlugin() {
    return namesThePlugin(SQLConf.get().getConfString("spark.plugins", ""))
        && isOn("spark.rapids.sql.enabled");
  }

  public static boolean namesThePlugin(String plugins) {
    return plugins.contains("com.nvidia.spark.SQLPlugin");
  }

  /** A boolean that is true by default. */
  public static boolean isOn(String key) {
    return isOn(key, true);
  }

  public static boolean isOn(String key, boolean byDefault) {
    String value = SQLConf.get().getConfString(key, Boolean.toString(byDefault)).trim();
    if (!value.equalsIgnoreCase("true") && !value.equalsIgnoreCase("false")) {
      throw new IllegalArgumentException(key + " must be true or false, got " + value + ".");
    }
    return Boolean.parseBoolean(value);
  }
}
