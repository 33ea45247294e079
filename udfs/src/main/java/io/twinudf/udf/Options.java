package io.twinudf.udf;

import io.twinudf.catalyst.Settings;
import java.util.List;
import org.apache.spark.network.util.JavaUtils;
import org.apache.spark.sql.internal.SQLConf;

/**
 * What the session asks of the compiler.
 *
 * @param compilesAll or else only the functions of {@code twinudf.udf}
 * @param excluded names of UDFs
 * @param leastBytes the input that a UDF must have had before compiling it pays
 */
record Options(
    boolean compilesAll,
    boolean isStrict,
    boolean verifies,
    List<String> excluded,
    long leastBytes) {
  static final String EXCLUDE = "spark.twinudf.exclude";

  static Options ofTheQuery() {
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
