package io.twinudf.udf;

import io.twinudf.catalyst.Reflection;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.SparkPlan;

/** Spark's own planning strategies. */
final class Strategies {
  private Strategies() {}

  /** What one of them, such as "Window", makes of a plan. */
  static SparkPlan apply(SparkSession session, String strategy, LogicalPlan plan) {
    Object planner = Reflection.call(session.sessionState().planner(), strategy);
    return Reflection.<SparkPlan>fromScala(Reflection.call(planner, "apply", plan)).get(0);
  }
}
