package io.twinudf.groups;

import io.twinudf.catalyst.Reflection;
import io.twinudf.udf.CallSite;
import java.io.Serializable;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.python.ArrowEvalPythonExec;

/** What a {@link CompiledGroupsExec} runs, and the operator of Spark's that it stands for. */
public final class GroupPrograms implements Serializable {
  private static final long serialVersionUID = 1;

  /** On the driver. Its child is not used. */
  final transient SparkPlan python;

  final List<Attribute> output;
  final List<CallSite> sites;
  final GroupEvaluator.Maker units;

  final Handing handing;

  /** How units reach Python. */
  public enum Handing {
    /** Only those that the twins hand over. */
    GATHERED,
    /** Those after them too, for a while, since rows may be dropped or a limit may end the task. */
    IN_TURNS,
    /** All from the first that is handed over, since Python may keep state. */
    THE_REST
  }

  public GroupPrograms(
      SparkPlan python, List<CallSite> sites, GroupEvaluator.Maker units, Handing handing) {
    this.python = python;
    output = Reflection.output(python);
    this.sites = sites;
    this.units = units;
    this.handing = handing;
  }

  /** The columns of a {@code pandas_udf} say all about it, so Spark may reuse an equal plan. */
  @Override
  public boolean equals(Object other) {
    return other == this
        || other instanceof GroupPrograms
            && python instanceof ArrowEvalPythonExec
            && ((GroupPrograms) other).python instanceof ArrowEvalPythonExec
            && ((GroupPrograms) other).handing == handing;
  }

  @Override
  public int hashCode() {
    return handing.ordinal();
  }

  @Override
  public String toString() {
    return python == null ? "" : "for " + python.nodeName();
  }
}
