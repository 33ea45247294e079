package io.twinudf.udf;

import io.twinudf.catalyst.Reflection;
import io.twinudf.catalyst.Settings;
import java.lang.reflect.Field;
import java.util.List;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.catalyst.trees.TreeNodeTag;
import org.apache.spark.sql.execution.ColumnarRule;
import org.apache.spark.sql.execution.ProjectExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.internal.SessionState;

/** Gives the CPU's operator the compiled UDFs whose projection the plugin did not take. */
public final class CpuFallbackRule extends ColumnarRule {
  /** For {@code twinudf.explain}, which asks the plugin what it has against that projection. */
  public static final String EXPLAINING = "spark.twinudf.explaining";

  /** The tag in which the plugin keeps its reasons against an operator. */
  public static final String REFUSALS = "rapids.gpu.supported";

  static void addTo(SparkSession session) {
    addRule(session, new CpuFallbackRule(), false);
  }

  public static boolean isExplaining() {
    return Settings.isOn(EXPLAINING, false);
  }

  /** Spark settles a session's columnar rules when it is made, which may be before the jar came. */
  public static synchronized void addRule(
      SparkSession session, ColumnarRule rule, boolean isFirst) {
    SessionState state = session.sessionState();
    List<Object> rules = Reflection.fromScala(Reflection.call(state, "columnarRules"));
    if (rules.stream().noneMatch(rule.getClass()::isInstance)) {
      rules.add(isFirst ? 0 : rules.size(), rule);
      try {
        Field field = SessionState.class.getDeclaredField("columnarRules");
        field.setAccessible(true);
        field.set(state, Reflection.toScala(rules));
      } catch (ReflectiveOperationException e) {
        throw Reflection.rethrow(e);
      }
    }
  }

  /** By the tag with which the plugin marks such operators itself. */
  static void keepOnTheCpu(SparkPlan plan, String why) {
    Object reasons = Reflection.toScala(List.of(why)).toSet();
    plan.setTagValue(new TreeNodeTag<>(REFUSALS), reasons);
  }

  @Override
  public Rule<SparkPlan> postColumnarTransitions() {
    return new Rule<>() {
      @Override
      public SparkPlan apply(SparkPlan plan) {
        return isExplaining()
            ? plan
            : plan.transformUp(Reflection.total(CpuFallbackRule::onTheCpu));
      }
    };
  }

  private static SparkPlan onTheCpu(SparkPlan plan) {
    if (plan instanceof ProjectExec) {
      ProjectExec project = (ProjectExec) plan;
      Object columns = Reflection.call(project, "projectList");
      if (Reflection.fromScala(columns).stream().anyMatch(c -> CallSite.of(c).isPresent())) {
        return new CompiledUdfExec(columns, null, project.child());
      }
    }
    return plan;
  }
}
