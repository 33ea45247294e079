package io.twinudf.report;

import io.twinudf.service.Python;
import java.io.IOException;
import java.io.OutputStream;
import java.lang.ProcessBuilder.Redirect;
import java.nio.charset.StandardCharsets;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkContext;
import org.slf4j.LoggerFactory;

/** Has Python print or save the report when the application ends. */
final class FinalReport {
  private static final String PRINTS = "spark.twinudf.report", FILE = "spark.twinudf.reportFile";

  private FinalReport() {}

  static boolean isWanted(SparkContext context) {
    return context.conf().getBoolean(PRINTS, false) || context.conf().contains(FILE);
  }

  static void write(SparkContext context, Ledger ledger) {
    SparkConf conf = context.conf();
    Python python = ledger.python();
    boolean prints = (python != null || ledger.hasNewsOfTheGpu()) && conf.getBoolean(PRINTS, false);
    if (!prints && !conf.contains(FILE)) {
      return;
    }
    python = python != null ? python : Python.ofTheApplication();
    String json = ledger.toJson(Map.of("prints", prints, "file", conf.get(FILE, "")));
    try {
      Process process =
          python.module("twinudf.service.ledger").redirectOutput(Redirect.DISCARD).start();
      try (OutputStream input = process.getOutputStream()) {
        input.write(json.getBytes(StandardCharsets.UTF_8));
      }
      process.waitFor(20, TimeUnit.SECONDS);
    } catch (IOException e) {
      LoggerFactory.getLogger(FinalReport.class).warn("twinudf cannot write its report: " + e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
