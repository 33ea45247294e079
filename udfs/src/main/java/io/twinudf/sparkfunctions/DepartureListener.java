package io.twinudf.sparkfunctions;

import io.twinudf.catalyst.Placements;
import io.twinudf.catalyst.Reflection;
import io.twinudf.catalyst.Settings;
import io.twinudf.report.Ledger;
import java.util.Collections;
import java.util.Set;
import java.util.WeakHashMap;
import org.apache.spark.SparkContext;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerEvent;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.ui.SparkListenerSQLExecutionEnd;

/** Enters in the ledger what has left the GPU in each query. */
public final class DepartureListener extends SparkListener {
  private static final Set<SparkContext> WATCHED = Collections.newSetFromMap(new WeakHashMap<>());

  private DepartureListener() {}

  public static synchronized void watch(SparkContext context) {
    if (Settings.namesThePlugin(context.conf().get("spark.plugins", "")) && WATCHED.add(context)) {
      context.addSparkListener(new DepartureListener());
    }
  }

  @Override
  public void onOtherEvent(SparkListenerEvent event) {
    var end =
        event instanceof SparkListenerSQLExecutionEnd ? (SparkListenerSQLExecutionEnd) event : null;
    if (end == null || end.qe() == null || end.executionFailure().isDefined()) {
      return;
    }
    try {
      SparkSession session = (SparkSession) Reflection.call(end.qe(), "sparkSession");
      SparkPlan plan = end.qe().executedPlan();
      if (Departures.wasOfferedToThePlugin(plan) && !Placements.explainsOnly(session)) {
        Ledger.of(session).addDepartures(Departures.in(plan, session));
      }
    } catch (LinkageError e) { // for which Spark would stop the application
      throw new IllegalStateException("twinudf cannot read this plugin's plans", e);
    }
  }
}
