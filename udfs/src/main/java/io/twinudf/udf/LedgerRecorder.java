package io.twinudf.udf;

import static java.util.stream.Collectors.joining;

import io.twinudf.catalyst.Errors;
import io.twinudf.report.Entry;
import io.twinudf.report.Ledger;
import io.twinudf.report.Listener;
import io.twinudf.report.Obstacle;
import io.twinudf.report.PythonUse;
import io.twinudf.service.Python;
import io.twinudf.udf.Verdict.Trait;
import java.nio.charset.StandardCharsets;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.apache.spark.sql.catalyst.expressions.PythonUDF;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;

/** Enters a query's Python functions in the ledger, and fails it if some may not stay Python. */
final class LedgerRecorder {
  private final Ledger ledger;
  private final Options options;
  private final Set<String> refused = new LinkedHashSet<>();

  LedgerRecorder(Ledger ledger, Options options) {
    this.ledger = ledger;
    this.options = options;
  }

  void enter(PythonOperator operator, Chain chain, Verdict verdict, boolean isLeftToSpark) {
    List<PythonUDF> links = chain.links();
    for (int link = 0; link < links.size(); link++) {
      PythonUDF udf = links.get(link);
      Entry entry = ledger.entry(udf.name(), udf.func());
      if (!verdict.sites().isEmpty()) {
        entry.definedAt(verdict.sites().get(link));
      }
      if (verdict.program() != null) {
        Place place = Place.of(verdict, operator);
        String device = isLeftToSpark ? "spark" : place == Place.GPU ? "gpu" : "cpu";
        entry.isCompiled(
            verdict.program(), verdict.obstacles(), device, Place.whyNoKernel(verdict, operator));
      } else if (verdict.has(Trait.TOO_SMALL)) {
        entry.wasTooSmall();
      } else {
        entry.staysPython(verdict.obstacles());
        entry.calledWith(
            links.stream().filter(one -> one != udf).map(PythonUDF::name).collect(joining(", ")));
      }
    }
    if (verdict.program() == null) {
      boolean isAccepted =
          verdict.has(Trait.OPTED_OUT) || verdict.obstacles().contains(GroupSizes.UNKNOWN);
      boolean isStrict = (options.isStrict() || chain.isStrict()) && !isAccepted;
      staysPython(verdict.name(), verdict.obstacles(), isStrict);
    }
  }

  /** An operator whose kind of function is never compiled, or one with no Python at all. */
  void enterOther(LogicalPlan operator) {
    for (PythonUse use : PythonUse.in(operator)) {
      String cause = "It runs in Spark's %s, whose functions are not compiled.";
      String fix =
          "Write it with `udf`, `pandas_udf`, `udtf`, `mapInPandas` or `applyInPandas`. To accept it"
              + " under strict, name it in spark.twinudf.exclude.";
      List<Obstacle> why = List.of(new Obstacle(String.format(cause, operator.nodeName()), fix));
      ledger.entry(use.name(), use.function()).staysPython(why);
      boolean isAccepted = options.excluded().contains(use.name()) || hasOptedOut(use);
      staysPython(use.name(), why, options.isStrict() && !isAccepted);
    }
  }

  /** The compiler never sees such a function. Its attribute is in its pickle: see opting_out.py. */
  private static boolean hasOptedOut(PythonUse use) {
    String pickle = new String(Python.commandOf(use.function()), StandardCharsets.ISO_8859_1);
    return pickle.contains("twinudf_compile");
  }

  private void staysPython(String name, List<Obstacle> obstacles, boolean isAnError) {
    Listener.expectPythonStages();
    if (isAnError) {
      refused.add(
          obstacles.stream()
              .map(obstacle -> obstacle.cause() + " " + obstacle.fix())
              .collect(joining("\n  ", name + " stays Python:\n  ", "")));
    }
  }

  void failIfStrict() {
    if (!refused.isEmpty()) {
      throw Errors.notCompiled("Every UDF must compile.\n" + String.join("\n", refused));
    }
  }
}
