package io.twinudf.udf;

import static java.util.stream.Collectors.toList;

import io.twinudf.catalyst.Settings;
import io.twinudf.report.Ledger;
import io.twinudf.report.Obstacle;
import io.twinudf.udf.Verdict.Trait;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.execution.python.UserDefinedPythonFunction;

/** The JVM's side of the compiler: which calls are worth compiling, and what was made of each. */
public final class Compiler {
  /** So many rows show whether a program hands most of them over. */
  private static final int TRIAL_ROWS = 10_000;

  /**
   * For {@code twinudf.udf}: it is compiled whatever the session's settings and its input's size.
   */
  public void want(UserDefinedPythonFunction udf, boolean strict) {
    FunctionState known = FunctionState.of(udf.func());
    known.isExplicit = true;
    known.isStrict = strict;
  }

  /** Asks, in one request, about the calls that have no verdict yet. */
  static void prepare(SparkSession session, Options options, List<PythonOperator> operators) {
    Ledger ledger = Ledger.of(session);
    Map<Object, Question> open = new LinkedHashMap<>();
    // The largest input decides for all, since even a few rows in Python start its workers.
    double bytes = operators.stream().mapToDouble(one -> InputSize.of(one.child())).max().orElse(0);
    for (PythonOperator operator : operators) {
      for (int call = 0; call < operator.chains().size(); call++) {
        Chain chain = operator.chains().get(call);
        if (!isWanted(chain, options)
            || isExcluded(chain, options)
            || operator.obstacle().isPresent()) {
          continue;
        }
        Question question = operator.question(call);
        if (question.verdict() == null
            && (chain.isExplicit()
                || chain.entry(ledger).addInput(bytes, InputSize.ROW_BYTES)
                    >= options.leastBytes())) {
          open.putIfAbsent(question.key(), question);
        }
      }
    }
    if (!open.isEmpty()) {
      new Request(session, List.copyOf(open.values())).ask();
    }
    for (PythonOperator operator : operators) {
      IntStream.range(0, operator.obstacle().isEmpty() ? operator.chains().size() : 0)
          .mapToObj(call -> operator.question(call).verdict())
          .filter(Objects::nonNull)
          .forEach(verdict -> ledger.changedValues.addAll(verdict.values().changed()));
    }
  }

  /** For each of an operator's calls. It is null for one that is not to be compiled. */
  static List<Verdict> verdicts(SparkSession session, Options options, PythonOperator operator) {
    List<Verdict> verdicts = new ArrayList<>();
    for (Chain chain : operator.chains()) {
      verdicts.add(isWanted(chain, options) ? verdict(operator, verdicts.size(), options) : null);
    }
    Set<String> changed = Ledger.of(session).changedValues;
    verdicts.replaceAll(verdict -> unlessChanged(verdict, changed));
    leaveSharersToPython(operator, verdicts);
    if (!operator.isDivisible()) {
      keepTogether(verdicts);
    }
    if (mayLoseToThePlugin(operator, verdicts, options)) {
      verdicts.replaceAll(verdict -> verdict.inPython(List.of(GroupSizes.UNKNOWN)));
    }
    return verdicts;
  }

  /** On a huge group, rows that leave the GPU one by one take three times as long as Python. */
  private static boolean mayLoseToThePlugin(
      PythonOperator operator, List<Verdict> verdicts, Options options) {
    return operator.isGroupedByThePlugin()
        && Settings.usesGpuTwins()
        && !Settings.plansAdaptively()
        && verdicts.stream()
            .map(verdict -> Place.of(verdict, operator))
            .allMatch(place -> place == Place.CPU || place == Place.IN_ORDER)
        && !operator.isLeftToSpark(verdicts, options);
  }

  /** They all stay Python if one does, and all stay on the CPU if one does. */
  private static void keepTogether(List<Verdict> verdicts) {
    for (Verdict one : new ArrayList<>(verdicts)) {
      verdicts.replaceAll(other -> one == null || other == null ? other : beside(one, other));
    }
  }

  private static Verdict beside(Verdict one, Verdict other) {
    String together = "Spark runs it together with " + one.name();
    if (other.program() != null && one.program() == null) {
      Obstacle why = new Obstacle(together + ", which stays Python.", "Make that one compile.");
      return other.inPython(List.of(why));
    }
    return other.noKernel().isEmpty() && !one.noKernel().isEmpty()
        ? other.withoutKernel(together + ", which has none")
        : other;
  }

  private static boolean isWanted(Chain chain, Options options) {
    return options.compilesAll() || chain.isExplicit();
  }

  private static boolean isExcluded(Chain chain, Options options) {
    return chain.links().stream().anyMatch(udf -> options.excluded().contains(udf.name()));
  }

  private static Verdict verdict(PythonOperator operator, int call, Options options) {
    Chain chain = operator.chains().get(call);
    if (isExcluded(chain, options)) {
      return Verdict.unseen(chain, Options.EXCLUDE + " names it.", "", Trait.OPTED_OUT);
    }
    if (operator.obstacle().isPresent()) {
      Obstacle why = operator.obstacle().orElseThrow();
      return Verdict.unseen(chain, why.cause(), why.fix());
    }
    Verdict verdict = operator.question(call).verdict();
    if (verdict == null) {
      Obstacle why = Obstacle.TOO_SMALL;
      return Verdict.unseen(chain, why.cause(), why.fix(), Trait.TOO_SMALL);
    }
    if (verdict.program() == null || chain.isExplicit()) {
      return verdict;
    }
    return verdict.has(Trait.ONLY_GUARDS) ? verdict.inPython(verdict.obstacles()) : tried(verdict);
  }

  /** A row that is handed over costs more than one of a Python UDF. */
  private static Verdict tried(Verdict verdict) {
    var totals = verdict.program().totals();
    long handedOver = totals.rowsHandedOver();
    if (handedOver < TRIAL_ROWS || handedOver < 0.8 * (totals.onCpu() + totals.onGpu())) {
      return verdict;
    }
    List<Obstacle> why = new ArrayList<>(verdict.obstacles());
    why.add(0, new Obstacle("Earlier queries handed nearly all of its rows to Python.", ""));
    return verdict.inPython(why);
  }

  /** UDFs share their workers' modules, and a program has the values that it was compiled with. */
  private static Verdict unlessChanged(Verdict verdict, Set<String> changed) {
    if (verdict == null || verdict.program() == null) {
      return verdict;
    }
    String cause = "It reads `%s`, which another UDF may change.";
    String fix = "Set that value when its module is imported, or pass it as an argument.";
    List<Obstacle> why =
        verdict.values().taken().stream()
            .filter(changed::contains)
            .map(name -> new Obstacle(String.format(cause, name), fix))
            .collect(toList());
    return why.isEmpty() ? verdict : verdict.inPython(why);
  }

  /** In one worker, a UDF sees what an earlier one has done to their argument. */
  private static void leaveSharersToPython(PythonOperator operator, List<Verdict> verdicts) {
    for (int at = 0; at < verdicts.size(); at++) {
      Verdict first = verdicts.get(at);
      List<Integer> all = operator.sharersOf(at);
      if (all.isEmpty() || first != null && !first.has(Trait.CHANGES_ARGUMENTS)) {
        continue;
      }
      String changer = operator.chains().get(at).last().name();
      Obstacle why =
          new Obstacle(
              changer + " may change a list, dict or Series that a later UDF gets.",
              "Have " + changer + " work on a copy.");
      all.add(at);
      for (int sharer : all) {
        Verdict verdict = verdicts.get(sharer);
        if (verdict != null && verdict.program() != null) {
          verdicts.set(sharer, verdict.inPython(List.of(why)));
        }
      }
    }
  }
}
