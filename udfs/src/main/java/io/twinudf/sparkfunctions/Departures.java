package io.twinudf.sparkfunctions;

import io.twinudf.catalyst.Calls;
import io.twinudf.catalyst.Placements;
import io.twinudf.catalyst.Reflection;
import io.twinudf.catalyst.Settings;
import io.twinudf.report.BuiltInEntry;
import io.twinudf.report.Departure;
import io.twinudf.report.Ledger;
import io.twinudf.report.Listener;
import io.twinudf.report.Obstacle;
import io.twinudf.report.PythonUse;
import io.twinudf.service.Message;
import io.twinudf.udf.CpuFallbackRule;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.UserDefinedExpression;
import org.apache.spark.sql.catalyst.trees.TreeNodeTag;
import org.apache.spark.sql.execution.QueryExecution;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.columnar.InMemoryTableScanExec;
import scala.runtime.AbstractFunction0;

/** Finds all that leaves the GPU in a plan that the plugin has converted. */
public final class Departures {
  /** These only hold other operators, pass rows between the devices, or are the driver's. */
  private static final Pattern DOES_NO_WORK =
      Pattern.compile(
          "AdaptiveSparkPlanExec|\\w*QueryStageExec|WholeStageCodegenExec|InputAdapter|Reused\\w+"
              + "|ColumnarToRowExec|RowToColumnarExec|HostColumnarToGpu|AQEShuffleReadExec"
              + "|\\w*Subquery\\w*|CommandResultExec|ExecutedCommandExec|LocalTableScanExec"
              + "|OneRowRelationExec|EmptyRelationExec|(Create|Drop|Show|Describe|SetCatalog)\\w+");

  private static final String OF_ITS_EXPRESSIONS = "not all expressions can be replaced";

  private static final Obstacle SWITCHED_OFF =
      new Obstacle("twinudf's replacements are off.", "Unset " + Replacer.SETTING + ".");

  private final Set<Departure> found = new LinkedHashSet<>();
  private final Ledger ledger;
  private Plugin plugin;

  /** For {@code twinudf.explain}, which only calls {@link #explained}. */
  public Departures() {
    ledger = null;
  }

  private Departures(Ledger ledger) {
    this.ledger = ledger;
  }

  /** As JSON. In explainOnly mode they are those of the plan that a GPU would run. */
  public String explained(QueryExecution query) {
    SparkSession session = (SparkSession) Reflection.call(query, "sparkSession");
    boolean explainsOnly = Placements.explainsOnly(session);
    Map<String, String> settings =
        explainsOnly ? Map.of(Placements.MODE, "executeOnGPU") : Map.of();
    return Message.JSON
        .valueToTree(in(Placements.settledPlan(query, settings), session))
        .toString();
  }

  /** None unless the plugin is on. They are in the order in which they run. */
  static Set<Departure> in(SparkPlan plan, SparkSession session) {
    Departures departures = new Departures(Ledger.of(session));
    Reflection.call(
        session,
        "withActive",
        new AbstractFunction0<Object>() {
          @Override
          public Object apply() {
            if (Settings.usesThePlugin()) {
              departures.visit(plan);
            }
            return null;
          }
        });
    return departures.found;
  }

  /** A query may have run, or a table been cached, under other settings. */
  static boolean wasOfferedToThePlugin(SparkPlan plan) {
    return plan.getClass().getSimpleName().startsWith("Gpu")
        || plan.getTagValue(new TreeNodeTag<>(CpuFallbackRule.REFUSALS)).isDefined()
        || Listener.inputsOf(plan).stream().anyMatch(Departures::wasOfferedToThePlugin);
  }

  private void visit(SparkPlan plan) {
    for (SparkPlan input : Listener.inputsOf(plan)) {
      if (!(plan instanceof InMemoryTableScanExec) || wasOfferedToThePlugin(input)) {
        visit(input);
      }
    }
    Reflection.<SparkPlan>fromScala(Reflection.call(plan, "subqueries")).forEach(this::visit);
    String name = plan.getClass().getSimpleName(), operator = name.replaceFirst("Exec$", "");
    List<Expression> expressions = Reflection.fromScala(Reflection.call(plan, "expressions"));
    if (name.startsWith("Gpu")) {
      expressions.forEach(expression -> inAGpuOperator(expression, operator));
      for (PythonUse use : PythonUse.in(plan)) {
        add(use.name(), "python", operator, "Its columns are copied to a Python worker and back.");
      }
    } else if (!DOES_NO_WORK.matcher(name).matches()) {
      var tag = plan.getTagValue(new TreeNodeTag<Object>(CpuFallbackRule.REFUSALS));
      Set<String> reasons =
          new TreeSet<>(tag.isEmpty() ? List.of() : Reflection.<String>fromScala(tag.get()));
      int before = found.size();
      if (reasons.contains(OF_ITS_EXPRESSIONS)) {
        expressions.forEach(expression -> addRefusedParts(expression, "function", operator));
      }
      if (found.size() > before) {
        reasons.remove(OF_ITS_EXPRESSIONS);
        reasons.add("it cannot run one of the operator's functions");
      }
      add(operator, "operator", operator, worded(reasons));
    }
  }

  private void inAGpuOperator(Expression part, String operator) {
    String name = part.getClass().getSimpleName();
    List<Expression> below = Reflection.children(part);
    if (name.equals("GpuCpuBridgeExpression")) {
      addRefusedParts(below.remove(below.size() - 1), "bridge", operator);
    } else if (name.startsWith("GpuRowBased")) {
      add(part.prettyName(), "bridge", operator, "It is a UDF that takes a row at a time.");
    }
    below.forEach(child -> inAGpuOperator(child, operator));
  }

  private void addRefusedParts(Expression whole, String kind, String operator) {
    plugin = plugin == null ? new Plugin() : plugin;
    Expression unbound =
        whole.transformUp(
            Reflection.total(
                part ->
                    part instanceof BoundReference
                        ? Calls.column("column", part.dataType())
                        : part));
    for (var refused : plugin.refusedParts(unbound)) {
      Expression part = refused.getKey();
      if (Reflection.children(part).isEmpty()
              && (part instanceof NamedExpression || part instanceof Literal)
          || part instanceof Alias) {
        continue; // it is refused for its type, and so is the function that has it
      }
      String key = Table.keyOf(part), reason = worded(refused.getValue());
      BuiltInEntry entry =
          key == null
              ? ledger.anyBuiltIn(Table.functionOf(part))
              : ledger.existingBuiltIn(new Description(part, key).identity());
      boolean replaces = Settings.isOn(Replacer.SETTING);
      if (replaces
          && entry != null
          && entry.program() != null
          && !Replacer.skipsWhatMayFail(part)) {
        continue; // it was replaced, and only follows another function to the CPU
      }
      Obstacle ours =
          key != null && !replaces ? SWITCHED_OFF : entry == null ? null : entry.obstacle();
      String name =
          part instanceof UserDefinedExpression
              ? ((UserDefinedExpression) part).name()
              : Table.functionOf(part);
      found.add(
          ours == null
              ? new Departure(name, kind, operator, reason, "")
              : new Departure(name, kind, operator, reason + " " + ours.cause(), ours.fix()));
    }
  }

  private void add(String name, String kind, String operator, String reason) {
    found.add(new Departure(name, kind, operator, reason, ""));
  }

  private static String worded(Set<String> reasons) {
    String text = String.join("; ", reasons).replaceAll("\\s+", " ").replaceFirst("[. ]+$", "");
    text =
        text.replaceAll(
            "GPU does not currently support the operator class \\S+?(?=;|$)",
            "it has no GPU version");
    return text.isEmpty() ? "The plugin gives no reason." : "The plugin says: " + text + ".";
  }
}
