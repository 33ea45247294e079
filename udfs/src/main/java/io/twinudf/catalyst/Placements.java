package io.twinudf.catalyst;

import io.twinudf.Resolver;
import io.twinudf.Twin;
import io.twinudf.udf.CallSite;
import io.twinudf.udf.CpuFallbackRule;
import io.twinudf.udf.FunctionState;
import io.twinudf.udf.Verdict;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.spark.api.python.PythonFunction;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.QueryPlan;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.CommandExecutionMode;
import org.apache.spark.sql.execution.QueryExecution;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.adaptive.AdaptiveSparkPlanExec;
import org.apache.spark.sql.execution.adaptive.QueryStageExec;
import org.apache.spark.sql.execution.columnar.InMemoryRelation;
import org.apache.spark.sql.internal.SQLConf;
import scala.Product;

/** Finds our functions in a query's plans, for {@code twinudf.explain}. */
public final class Placements {
  public static final String MODE = "spark.rapids.sql.mode";

  /** One use of a function. */
  public static final class Use {
    private final String function;

    /** The simple name of the expression class that holds it. */
    private final String expression;

    /** Likewise for the plan node. */
    private final String operator;

    /** Whether the plugin's CPU bridge evaluates it inside a GPU operator. */
    private final boolean bridged;

    /** The compiler's, if it is a UDF that was to be compiled, or else null. */
    private final Verdict verdict;

    /** Why a compiled UDF is not on the GPU, or empty. */
    private final String noKernel;

    private Use(
        String function,
        String expression,
        String operator,
        boolean bridged,
        Verdict verdict,
        String noKernel) {
      this.function = function;
      this.expression = expression;
      this.operator = operator;
      this.bridged = bridged;
      this.verdict = verdict;
      this.noKernel = noKernel;
    }

    public String function() {
      return function;
    }

    public String expression() {
      return expression;
    }

    public String operator() {
      return operator;
    }

    public boolean bridged() {
      return bridged;
    }

    public Verdict verdict() {
      return verdict;
    }

    public String noKernel() {
      return noKernel;
    }
  }

  private final List<Use> uses = new ArrayList<>();
  private final Set<Object> seen = Collections.newSetFromMap(new IdentityHashMap<>());

  /** The uses in the query as it was written. */
  public List<Use> written(QueryExecution query) {
    return search(query.analyzed());
  }

  /** The uses in the plan that ran, or in the one that the plugin only explains. */
  public List<Use> planned(QueryExecution query) {
    boolean explains = explainsOnly((SparkSession) Reflection.call(query, "sparkSession"));
    return search(
        settledPlan(query, explains ? Map.of(CpuFallbackRule.EXPLAINING, "true") : Map.of()));
  }

  public static boolean explainsOnly(SparkSession session) {
    return session.sessionState().conf().getConfString(MODE, "").equalsIgnoreCase("explainOnly");
  }

  /**
   * The plan that ran, unless there are other settings to plan it with. An adaptive plan reaches
   * the plugin only stage by stage, so one that has not run is planned again without adaptation.
   */
  public static SparkPlan settledPlan(QueryExecution query, Map<String, String> settings) {
    SparkPlan plan = query.executedPlan();
    boolean isOpen =
        plan instanceof AdaptiveSparkPlanExec && !plan.simpleString(1).contains("isFinalPlan=true");
    if (!isOpen && settings.isEmpty()) {
      return plan;
    }
    SparkSession copy =
        (SparkSession) Reflection.call(Reflection.call(query, "sparkSession"), "cloneSession");
    SQLConf conf = copy.sessionState().conf();
    conf.setConfString(Settings.WOULD_ADAPT, Boolean.toString(conf.adaptiveExecutionEnabled()));
    conf.setConfString("spark.sql.adaptive.enabled", "false");
    settings.forEach(conf::setConfString);
    return copy.sessionState()
        .executePlan(query.analyzed(), CommandExecutionMode.SKIP())
        .executedPlan();
  }

  private static List<Use> search(QueryPlan<?> plan) {
    Placements placements = new Placements();
    placements.visit(plan, plan, null, false);
    return placements.uses;
  }

  /** Walks case classes field by field, since the plugin's nodes are not visible from here. */
  private void visit(Object node, QueryPlan<?> operator, Expression holder, boolean bridged) {
    Verdict verdict = verdictOf(node);
    Optional<String> function =
        verdict != null ? Optional.of(verdict.name()) : functionName(holder == null ? null : node);
    if (function.isPresent()) {
      // A GPU operator may keep CPU expressions that it never evaluates, such as a scan's filters.
      if (bridged || isGpu(holder) || !isGpu(operator)) {
        String noKernel = node instanceof CallSite ? ((CallSite) node).noKernel : "";
        uses.add(
            new Use(
                function.get(),
                simpleName(holder),
                simpleName(operator),
                bridged,
                verdict,
                noKernel));
      }
    } else if (node instanceof QueryStageExec) {
      visit(((QueryStageExec) node).plan(), operator, null, false);
    } else if (node instanceof AdaptiveSparkPlanExec) {
      visit(((AdaptiveSparkPlanExec) node).executedPlan(), operator, null, false);
    } else if (node instanceof InMemoryRelation) {
      visit(((InMemoryRelation) node).cachedPlan(), operator, null, false);
    } else if (node instanceof QueryPlan<?>) {
      QueryPlan<?> plan = (QueryPlan<?>) node;
      boolean leftover = operator instanceof SparkPlan && plan instanceof LogicalPlan;
      if (!leftover && seen.add(plan)) {
        fields(plan).forEach(field -> visit(field, plan, null, false));
      }
    } else if (node instanceof Expression) {
      Expression expression = (Expression) node;
      boolean inBridge =
          simpleName(expression).contains("CpuBridge") || bridged && !isGpu(expression);
      fields(expression).forEach(field -> visit(field, operator, expression, inBridge));
    } else if (node instanceof scala.collection.Iterable<?>) {
      Reflection.fromScala(node).forEach(item -> visit(item, operator, holder, bridged));
    } else if (node instanceof scala.Some<?>) {
      visit(((scala.Some<?>) node).get(), operator, holder, bridged);
    }
  }

  private static Verdict verdictOf(Object value) {
    if (value instanceof PythonFunction) {
      return FunctionState.latest((PythonFunction) value);
    }
    return value instanceof CallSite ? ((CallSite) value).verdict : null;
  }

  private static Optional<String> functionName(Object value) {
    if (value instanceof Resolver) {
      return Optional.of(((Resolver) value).functionName());
    }
    if (value instanceof Twin) {
      return Optional.of(((Twin) value).kernel());
    }
    if (value != null && simpleName(value).equals("HiveFunctionWrapper")) {
      return functionName(Reflection.call(value, "createFunction"));
    }
    return value != null && value.getClass().isSynthetic() ? capturedBy(value) : Optional.empty();
  }

  /** Spark wraps a Java UDF in a lambda. */
  private static Optional<String> capturedBy(Object lambda) {
    Field[] captures = lambda.getClass().getDeclaredFields();
    try {
      return captures.length == 1 && captures[0].trySetAccessible()
          ? functionName(captures[0].get(lambda))
          : Optional.empty();
    } catch (IllegalAccessException e) {
      throw new AssertionError(e);
    }
  }

  private static boolean isGpu(Object node) {
    return simpleName(node).startsWith("Gpu");
  }

  private static List<Object> fields(Product node) {
    return Reflection.drain(node.productIterator());
  }

  private static String simpleName(Object value) {
    return value.getClass().getName().replaceFirst(".*[.$](?=.)", "");
  }
}
