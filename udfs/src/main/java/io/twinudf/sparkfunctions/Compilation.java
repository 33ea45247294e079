package io.twinudf.sparkfunctions;

import io.twinudf.report.BuiltInEntry;
import io.twinudf.report.Obstacle;
import io.twinudf.service.Python;
import io.twinudf.udf.Request;
import io.twinudf.udf.Verdict;
import java.util.List;
import java.util.Map;
import org.apache.spark.SparkFiles;

/** Asks the compiler for the twin of one expression, and keeps the answer in the ledger. */
final class Compilation implements Request.Item {
  private final Description described;
  private final BuiltInEntry entry;
  private boolean isAnswered;

  Compilation(Description described, BuiltInEntry entry) {
    this.described = described;
    this.entry = entry;
  }

  @Override
  public String name() {
    return entry.name();
  }

  @Override
  public String fallback() {
    return "Spark";
  }

  @Override
  public Python python() {
    return Python.ofTheApplication();
  }

  @Override
  public Map<String, Object> described(List<byte[]> parts) {
    Map<String, Object> facts = described.facts();
    facts.put("gpu", true);
    return Map.of("name", name(), "facts", facts, "paths", List.of(SparkFiles.getRootDirectory()));
  }

  @Override
  public boolean isAnswered() {
    return isAnswered;
  }

  @Override
  public void answer(Verdict verdict) {
    isAnswered = true;
    if (verdict.program() == null) {
      entry.isLeftToSpark(verdict.obstacles().get(0));
    } else if (!verdict.noKernel().isEmpty()) {
      entry.isLeftToSpark(new Obstacle("It has no GPU twin: " + verdict.noKernel() + ".", ""));
    } else {
      entry.isCompiled(verdict.program());
    }
  }

  @Override
  public void fail(String cause, String fix) {
    entry.isLeftToSpark(new Obstacle(cause, fix));
  }
}
