package io.twinudf.report;

import io.twinudf.compiled.Counts;
import io.twinudf.compiled.Program;
import java.util.Map;

/** The history of one of Spark's own functions, with one set of constants and settings. */
public final class BuiltInEntry {
  /** So many rows show whether a program hands too many over. */
  private static final int TRIAL_ROWS = 100_000;

  private final String name;
  private Program program;
  private Obstacle obstacle;
  private double plannedBytes;

  BuiltInEntry(String name) {
    this.name = name;
  }

  public String name() {
    return name;
  }

  /** Adds a query's input, and gives how much the function has had. */
  public synchronized double addInput(double bytes) {
    return plannedBytes += bytes;
  }

  public synchronized void isCompiled(Program program) {
    this.program = program;
  }

  public synchronized void isLeftToSpark(Obstacle why) {
    obstacle = why;
  }

  /** Whether the compiler has been asked. */
  public synchronized boolean isSettled() {
    return program != null || obstacle != null;
  }

  /** Null unless it is to be replaced. The plugin's bridge is the faster way for many rows. */
  public synchronized Program program() {
    if (program != null && obstacle == null) {
      Counts.Totals totals = program.totals();
      long handedOver = totals.rowsHandedOver();
      if (handedOver >= TRIAL_ROWS && handedOver > (totals.onGpu() + totals.onCpu()) / 4) {
        obstacle = new Obstacle("Earlier queries handed many of its rows back to Spark.", "");
      }
    }
    return obstacle == null ? program : null;
  }

  /** Why it is not replaced, or null. */
  public synchronized Obstacle obstacle() {
    return isSettled() ? obstacle : Obstacle.TOO_SMALL;
  }

  /** As service/ledger.py reads it. */
  synchronized Map<String, Object> described() {
    return Map.of("name", name, "totals", program == null ? Counts.Totals.NONE : program.totals());
  }
}
