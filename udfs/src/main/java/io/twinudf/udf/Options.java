package io.twinudf.udf;

import io.twinudf.catalyst.Settings;
import java.util.List;
import org.apache.spark.network.util.JavaUtils;
import org.apache.spark.sql.internal.SQLConf;

/** What the session asks of the compiler. */
public final class Options {
  static final String EXCLUDE = "spark.twinudf.exclude";

  /** Or else only the functions of {@code twinudf.udf}. */
  private final boolean compilesAll;

  private final boolean isStrict, verifies;

  /** Names of UDFs. */
  private final List<String> excluded;

  /** The input that a UDF must have had before compiling it pays. */
  private final long leastBytes;

  private Options(
      boolean compilesAll,
      boolean isStrict,
      boolean verifies,
      List<String> excluded,
      long leastBytes) {
    this.compilesAll = compilesAll;
    this.isStrict = isStrict;
    this.verifies = verifies;
    this.excluded = excluded;
    this.leastBytes = leastBytes;
  }

  boolean compilesAll() {
    return compilesAll;
  }

  public boolean isStrict() {
    return isStrict;
  }

  boolean verifies() {
    return verifies;
  }

  List<String> excluded() {
    return excluded;
  }

  public long leastBytes() {
    return leastBytes;
  }

  public static Options ofTheQuery() {
    SQLConf conf = SQLConf.get();
    boolean hasExtension =
        conf.getConfString("spark.sql.extensions", "").contains("io.twinudf.Extensions");
    boolean isStrict = Settings.isOn("spark.twinudf.strict", false);
    boolean verifies = Settings.isOn("spark.twinudf.verify", false);
    long leastBytes =
        JavaUtils.byteStringAsBytes(conf.getConfString("spark.twinudf.minInputBytes", "1m"));
    return new Options(
        Settings.isOn("spark.twinudf.compile", hasExtension),
        isStrict,
        verifies,
        List.of(conf.getConfString(EXCLUDE, "").trim().split("\\s*,\\s*")),
        isStrict || verifies ? 0 : leastBytes);
  }
}
