package io.twinudf.report;

import io.twinudf.Value;

/** A part of a plan that leaves the GPU, as twinudf.reports.OffGpu has it. */
public final class Departure extends Value {
  private final String name, kind, operator, reason, fix;

  /**
   * @param kind "operator", "function", "bridge" or "python"
   */
  public Departure(String name, String kind, String operator, String reason, String fix) {
    this.name = name;
    this.kind = kind;
    this.operator = operator;
    this.reason = reason;
    this.fix = fix;
  }
}
