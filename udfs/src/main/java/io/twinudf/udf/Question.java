package io.twinudf.udf;

import static java.util.stream.Collectors.toList;

import io.twinudf.catalyst.Reflection;
import io.twinudf.service.Python;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import org.apache.spark.api.python.PythonFunction;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.sql.internal.SQLConf;
import scala.Tuple2;

/** One call, for the compiler to answer. */
final class Question implements Request.Item {
  private static final Pattern OF_PYTHON =
      Pattern.compile("spark\\.sql\\..*(python|pyspark|pandas).*");

  private static final long RETRY_MINUTES = 10;

  final Chain chain;

  /** All that the answer depends on, besides the functions. service/questions.py reads it. */
  private final Map<String, Object> facts = new HashMap<>();

  /**
   * @param sharesArguments whether a later UDF of its operator gets the very same list or dict
   */
  Question(Chain chain, Map<String, Object> ofItsOperator, boolean gpu, boolean sharesArguments) {
    this.chain = chain;
    facts.put("evalType", chain.last().evalType());
    facts.putAll(ofItsOperator);
    facts.put("gpu", gpu);
    facts.put("sharesArguments", sharesArguments);
    facts.put(
        "argumentTypes",
        chain.arguments().stream().map(a -> a.dataType().json()).collect(toList()));
    facts.put("keywords", chain.keywords());
    facts.put("resultType", chain.last().dataType().json());
    Map<String, String> settings = new TreeMap<>();
    for (Tuple2<String, String> set :
        Reflection.<Tuple2<String, String>>fromScala(SQLConf.get().getAllConfs())) {
      if (OF_PYTHON.matcher(set._1()).matches()) {
        settings.put(set._1(), set._2());
      }
    }
    settings.put("spark.sql.session.timeZone", SQLConf.get().sessionLocalTimeZone());
    facts.put("settings", settings);
  }

  /** Equal questions have equal keys. It holds no function, which would then never be freed. */
  Object key() {
    return List.of(chain.known(), facts);
  }

  /** Or null. */
  Verdict verdict() {
    return FunctionState.of(chain.last().func()).verdicts.get(key());
  }

  @Override
  public String name() {
    return chain.last().name();
  }

  @Override
  public String fallback() {
    return "Python";
  }

  @Override
  public Python python() {
    return Python.like(chain.last().func());
  }

  @Override
  public boolean isAnswered() {
    return verdict() != null;
  }

  @Override
  public void answer(Verdict verdict) {
    FunctionState.of(chain.last().func()).verdicts.put(key(), verdict);
  }

  /** The failure may pass. */
  @Override
  public void fail(String cause, String fix) {
    answer(Verdict.unseen(chain, cause, fix));
    Map<Object, Verdict> verdicts = FunctionState.of(chain.last().func()).verdicts;
    Object key = key();
    CompletableFuture.delayedExecutor(RETRY_MINUTES, TimeUnit.MINUTES)
        .execute(() -> verdicts.remove(key));
  }

  @Override
  public Map<String, Object> described(List<byte[]> parts) {
    PythonFunction first = chain.functions().get(0);
    int start = parts.size();
    chain.functions().forEach(function -> parts.add(Python.commandOf(function)));
    return Map.of(
        "name", chain.last().name(),
        "facts", facts,
        "parts", List.of(start, parts.size()),
        "warns", chain.isExplicit() && !chain.isStrict(),
        "isExplicit", chain.isExplicit(),
        "python", first.pythonVer(),
        "variables", first.envVars(),
        "paths", Python.pathsOf(first));
  }

  /** One that the functions have captured, or null. */
  Broadcast<?> broadcast(long id) {
    return chain.functions().stream()
        .flatMap(function -> function.broadcastVars().stream())
        .filter(held -> held.id() == id)
        .findFirst()
        .orElse(null);
  }
}
