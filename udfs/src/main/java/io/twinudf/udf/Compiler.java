package io.twinudf.udf;

import io.twinudf.catalyst.Installer;
import io.twinudf.catalyst.Reflection;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.apache.spark.SparkContext;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.execution.python.UserDefinedPythonFunction;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.AtomicType;
import scala.Tuple2;

/** The JVM's side of the compiler: which functions are wanted, and what was made of each. */
public final class Compiler {
  private static final Pattern OF_PYTHON = Pattern.compile("spark\\.sql\\..*py(thon|spark).*");

  /** Has the session, and those that share its extensions, compile this function. */
  public void want(SparkSession session, UserDefinedPythonFunction udf, boolean strict) {
    Known known = Known.of(udf.func());
    known.isWanted = true;
    known.isStrict = strict;
    Installer.addPlanner(session);
  }

  /** For the thread in Python that serves them. */
  public Request nextRequest(SparkContext context) throws InterruptedException {
    return Request.next(context);
  }

  /** For each of an operator's calls. It is null for one that is not to be compiled. */
  static List<Verdict> verdicts(
      SparkSession session, List<Chain> chains, int evalType, boolean forTheGpu) {
    Map<String, String> settings = settings(evalType, forTheGpu);
    List<Question> open = new ArrayList<>();
    List<Object> keys = new ArrayList<>();
    for (int at = 0; at < chains.size(); at++) {
      Chain chain = chains.get(at);
      boolean shares = !sharersOf(at, chains).isEmpty();
      Question question = new Question(session.sparkContext(), chain, shares);
      keys.add(List.of(chain.known(), question.argumentTypes(), shares, settings));
      boolean isWanted = chain.known().stream().anyMatch(known -> known.isWanted);
      boolean isAsked = keys.indexOf(keys.get(at)) < at;
      if (isWanted && !isAsked && !storeOf(chain).containsKey(keys.get(at))) {
        open.add(question);
      }
    }
    if (!open.isEmpty()) {
      new Request(session, open, settings).ask();
    }
    for (Question answered : open) {
      if (answered.verdict != null) {
        storeOf(answered.chain).put(keys.get(chains.indexOf(answered.chain)), answered.verdict);
      }
    }
    List<Verdict> verdicts = new ArrayList<>();
    for (Chain chain : chains) {
      verdicts.add(storeOf(chain).get(keys.get(verdicts.size())));
    }
    leaveSharersToPython(chains, verdicts);
    return verdicts;
  }

  private static Map<Object, Verdict> storeOf(Chain chain) {
    return Known.of(chain.last().func()).verdicts;
  }

  private static Map<String, String> settings(int evalType, boolean forTheGpu) {
    Map<String, String> settings = new TreeMap<>();
    for (Tuple2<String, String> set :
        Reflection.<Tuple2<String, String>>fromScala(SQLConf.get().getAllConfs())) {
      if (OF_PYTHON.matcher(set._1()).matches()) {
        settings.put(set._1(), set._2());
      }
    }
    settings.put("evalType", Integer.toString(evalType));
    settings.put("gpu", Boolean.toString(forTheGpu));
    settings.put("java", Integer.toString(Runtime.version().feature()));
    return settings;
  }

  /** The later calls to which a worker passes one of this call's lists or dicts. */
  private static List<Integer> sharersOf(int at, List<Chain> chains) {
    List<Integer> sharers = new ArrayList<>();
    for (Expression argument : chains.get(at).arguments()) {
      for (int later = at + 1; later < chains.size(); later++) {
        if (!(argument.dataType() instanceof AtomicType)
            && chains.get(later).arguments().stream().anyMatch(argument::semanticEquals)) {
          sharers.add(later);
        }
      }
    }
    return sharers;
  }

  /** In one worker, a UDF sees what an earlier one has done to their argument. */
  private static void leaveSharersToPython(List<Chain> chains, List<Verdict> verdicts) {
    for (int at = 0; at < chains.size(); at++) {
      Verdict first = verdicts.get(at);
      List<Integer> all = sharersOf(at, chains);
      if (!all.isEmpty()
          && (first == null || first.traits().contains(Verdict.Trait.CHANGES_ARGUMENTS))) {
        all.add(at);
        for (int sharer : all) {
          Verdict verdict = verdicts.get(sharer);
          if (verdict != null && verdict.program() != null) {
            verdicts.set(sharer, verdict.sharingWith(chains.get(at).last().name()));
          }
        }
      }
    }
  }
}
