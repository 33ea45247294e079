package io.twinudf.report;

import io.twinudf.catalyst.Reflection;
import io.twinudf.service.Services;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.WeakHashMap;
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
  private static final String ROWS = "number of output rows";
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
      if (metric.name().contains(ROWS)
          && metric.update().isDefined()
          && metric.update().get() instanceof Long count) {
        rows.merge(metric.id(), count, Long::sum);
      }
    }
  }

  @Override
  public void onOtherEvent(SparkListenerEvent event) {
    if (hasPythonStages
        && event instanceof SparkListenerSQLExecutionEnd end
        && end.qe() != null
        && end.executionFailure().isEmpty()) {
      count(
          end.qe().executedPlan(),
          Ledger.of((SparkSession) Reflection.call(end.qe(), "sparkSession")));
    }
  }

  private void count(SparkPlan plan, Ledger ledger) {
    List<SparkPlan> below = Reflection.children(plan);
    below.addAll(Reflection.fromScala(Reflection.call(plan, "subqueries")));
    if (plan instanceof AdaptiveSparkPlanExec adaptive) {
      below.add(adaptive.executedPlan());
    } else if (plan instanceof QueryStageExec stage) {
      below.add(stage.plan());
    } else if (plan instanceof InMemoryTableScanExec scan) {
      below.add(scan.relation().cachedPlan());
    }
    below.forEach(child -> count(child, ledger));
    List<PythonUse> uses = PythonUse.in(plan);
    long found = uses.isEmpty() ? 0 : takeRowsOf(plan);
    for (PythonUse use : uses) {
      Entry entry = ledger.existing(use.name(), use.function());
      if (entry != null) {
        entry.addRowsInPython(found);
      }
    }
  }

  private long takeRowsOf(SparkPlan plan) {
    for (String name : List.of("pythonNumRowsReceived", "numOutputRows")) {
      if (plan.metrics().contains(name)) {
        Long count = rows.remove(plan.longMetric(name).id());
        return count == null ? 0 : count;
      }
    }
    return 0;
  }

  @Override
  public void onApplicationEnd(SparkListenerApplicationEnd end) {
    Services.endAll();
    FinalReport.write(context, Ledger.closeShared());
  }
}
