package io.twinudf.sparkfunctions;

import io.twinudf.catalyst.Reflection;
import io.twinudf.udf.CpuFallbackRule;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.execution.ColumnarRule;
import org.apache.spark.sql.execution.SparkPlan;

/**
 * Gives Spark its own expression back wherever the plugin has left a compiled replacement on the
 * CPU. There a ScalaUDF would be slower, and its conversions would change invalid UTF-8.
 */
final class Restoring extends ColumnarRule {
  @Override
  public Rule<SparkPlan> postColumnarTransitions() {
    return new Rule<>() {
      @Override
      public SparkPlan apply(SparkPlan plan) {
        return CpuFallbackRule.isExplaining()
            ? plan
            : plan.transformUp(Reflection.total(Restoring::restored));
      }
    };
  }

  private static SparkPlan restored(SparkPlan operator) {
    return operator.transformExpressionsUp(Reflection.total(SparksOwn::restored));
  }
}
