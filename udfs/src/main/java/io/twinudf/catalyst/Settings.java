package io.twinudf.catalyst;

import org.apache.spark.sql.internal.SQLConf;

/** The settings of the query that is being planned or run. */
public final class Settings {
  private Settings() {}

  /** A boolean that is true by default. */
  public static boolean isOn(String key) {
    String value = SQLConf.get().getConfString(key, "true").trim();
    if (!value.equalsIgnoreCase("true") && !value.equalsIgnoreCase("false")) {
      throw new IllegalArgumentException(key + " must be true or false, got " + value + ".");
    }
    return Boolean.parseBoolean(value);
  }
}
