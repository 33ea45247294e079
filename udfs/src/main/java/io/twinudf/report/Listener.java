package io.twinudf.report;

import io.twinudf.catalyst.Reflection;
import io.twinudf.service.Services;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.stream.Stream;
import org.apache.commons.collections4.map.LRUMap;
import org.apache.spark.SparkContext;
import org.apache.spark.scheduler.AccumulableInfo;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerApplicationEnd;
import org.apache.spark.scheduler.SparkListenerEvent;
import org.apache.spark.scheduler.SparkListenerTaskEnd;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.adaptive.AdaptiveSparkPlanExec;
import org.apache.spark.sql.execution.adaptive.QueryStageExec;
import org.apache.spark.sql.execution.columnar.InMemoryTableScanExec;
import org.apache.spark.sql.execution.ui.SparkListenerSQLExecutionEnd;

/** Counts the rows of the functions that stay Python, and winds up when the application ends. */
public final class Listener extends SparkListener {
  /** Spark's name for it, and the plugin's. */
  private static final Set<String> ROWS = Set.of("number of output rows", "output rows");

  private static final Set<SparkContext> WATCHED = Collections.newSetFromMap(new WeakHashMap<>());

  private static volatile boolean hasPythonStages;

  private final SparkContext context;

  /** By metric. Spark resets a metric whenever its plan is run again, so tasks are added up. */
  private final Map<Long, Long> rows = new LRUMap<>(10_000, 16);

  private Listener(SparkContext context) {
    this.context = context;
  }

  public static synchronized void watch(SparkContext context) {
    if (WATCHED.add(context)) {
      context.addSparkListener(new Listener(context));
    }
  }

  /** Until then it does no work. */
  public static void expectPythonStages() {
    hasPythonStages = true;
  }

  @Override
  public void onTaskEnd(SparkListenerTaskEnd task) {
    if (!hasPythonStages) {
      return;
    }
    for (AccumulableInfo metric :
        Reflection.<AccumulableInfo>fromScala(Reflection.call(task.taskInfo(), "accumulables"))) {
      if (metric.name().isDefined()
          && ROWS.contains(metric.name().get())
          && metric.update().isDefined()
          && metric.update().get() instanceof Long) {
        rows.merge(metric.id(), (Long) metric.update().get(), Long::sum);
      }
    }
  }

  @Override
  public void onOtherEvent(SparkListenerEvent event) {
    if (!hasPythonStages || !(event instanceof SparkListenerSQLExecutionEnd)) {
      return;
    }
    var end = (SparkListenerSQLExecutionEnd) event;
    if (end.qe() != null && end.executionFailure().isEmpty()) {
      try {
        SparkSession session = (SparkSession) Reflection.call(end.qe(), "sparkSession");
        count(end.qe().executedPlan(), Ledger.of(session));
      } catch (LinkageError e) { // for which Spark would stop the application
        throw new IllegalStateException("twinudf cannot count rows on this Spark", e);
      }
    }
  }

  /**
   * Gives the operator's rows. One with no such metric, as many of the plugin's, has its child's.
   */
  private long count(SparkPlan plan, Ledger ledger) {
    Reflection.<SparkPlan>fromScala(Reflection.call(plan, "subqueries"))
        .forEach(subquery -> count(subquery, ledger));
    long input = inputsOf(plan).stream().mapToLong(child -> count(child, ledger)).sum();
    long found = takeRowsOf(plan).orElse(input);
    for (PythonUse use : PythonUse.in(plan)) {
      Entry entry = ledger.existing(use.name(), use.function());
      if (entry != null) {
        entry.addRowsInPython(found);
      }
    }
    return found;
  }

  /** Its children, or the plan that it holds. */
  public static List<SparkPlan> inputsOf(SparkPlan plan) {
    List<SparkPlan> below = Reflection.children(plan);
    if (plan instanceof AdaptiveSparkPlanExec) {
      below.add(((AdaptiveSparkPlanExec) plan).executedPlan());
    } else if (plan instanceof QueryStageExec) {
      below.add(((QueryStageExec) plan).plan());
    } else if (plan instanceof InMemoryTableScanExec) {
      below.add(((InMemoryTableScanExec) plan).relation().cachedPlan());
    }
    return below;
  }

  private Optional<Long> takeRowsOf(SparkPlan plan) {
    return Stream.of("pythonNumRowsReceived", "numOutputRows")
        .filter(name -> plan.metrics().contains(name))
        .map(name -> rows.remove(plan.longMetric(name).id()))
        .filter(Objects::nonNull)
        .findFirst();
  }

  @Override
  public void onApplicationEnd(SparkListenerApplicationEnd end) {
    Services.endAll();
    FinalReport.write(context, Ledger.closeTheApplications());
  }
}
