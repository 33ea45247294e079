package io.twinudf.catalyst;

import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toMap;

import io.twinudf.Catalogue;
import io.twinudf.Definition;
import io.twinudf.report.Ledger;
import io.twinudf.report.Listener;
import io.twinudf.sparkfunctions.DepartureListener;
import io.twinudf.udf.Planner;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.catalyst.FunctionIdentifier;
import org.apache.spark.sql.catalyst.analysis.FunctionRegistry;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.ExpressionInfo;
import org.apache.spark.sql.catalyst.expressions.Literal$;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import scala.Function1;
import scala.Tuple3;
import scala.runtime.AbstractFunction1;
import scala.runtime.BoxedUnit;

/** Puts the functions and the optimizer rule into sessions. */
public final class Installer {
  private static final String PREFIX = "twin_", REPORT = "twinudf_report";
  private static final Set<SparkSessionExtensions> PLANNING =
      Collections.newSetFromMap(new WeakHashMap<>());

  /** Installs into a running session, each function as {@code twin_<name>}; safe to repeat. */
  public void install(SparkSession session) {
    Map<String, Boolean> isOurs = ownership(session.sessionState().functionRegistry());
    for (Definition definition : Catalogue.ALL) {
      String name = PREFIX + definition.name();
      if (!isOurs.getOrDefault(name, false)) { // Spark warns of each function that is replaced
        register(session, name, new Builder(definition));
      }
    }
    prepare(session);
  }

  /** For each name, whether all the functions that have it are ours. */
  private static Map<String, Boolean> ownership(FunctionRegistry registry) {
    return unqualified(registry)
        .collect(
            toMap(
                FunctionIdentifier::funcName,
                name -> registry.lookupFunctionBuilder(name).exists(Builder.class::isInstance),
                Boolean::logicalAnd));
  }

  public void addBareNames(SparkSession session) {
    new BareNames().add(session);
  }

  static void register(SparkSession session, String name, Function1<Object, Expression> builder) {
    Object registry = session.sessionState().functionRegistry();
    Reflection.call(registry, "createOrReplaceTempFunction", name, builder, "scala_udf");
  }

  /** Gives a session what every part needs: its ledger, the listeners and the rule for devices. */
  static synchronized void prepare(SparkSession session) {
    Ledger.of(session);
    Listener.watch(session.sparkContext());
    DepartureListener.watch(session.sparkContext());
    Object experimental = session.experimental();
    List<Object> rules = Reflection.fromScala(Reflection.call(experimental, "extraOptimizations"));
    if (rules.stream().noneMatch(DeviceRule.class::isInstance)) {
      rules.add(new DeviceRule());
      Reflection.call(experimental, "extraOptimizations_$eq", Reflection.toScala(rules));
    }
  }

  /** A planner asks the extensions for its strategies anew each time. Sessions share those. */
  public static void addPlanner(SparkSession session) {
    prepare(session);
    addPlanner((SparkSessionExtensions) Reflection.call(session, "extensions"));
  }

  private static synchronized void addPlanner(SparkSessionExtensions extensions) {
    if (PLANNING.add(extensions)) {
      extensions.injectPlannerStrategy(
          new AbstractFunction1<>() {
            @Override
            public Planner apply(SparkSession session) {
              return new Planner(session);
            }
          });
    }
  }

  /** Frees our names for Python UDFs, which in Spark 4.2 cannot shadow an extension's functions. */
  public void uninstall(SparkSession session) {
    FunctionRegistry registry = session.sessionState().functionRegistry();
    for (FunctionIdentifier name : identifiers(registry)) {
      String owner = registry.lookupFunction(name).get().getClassName();
      if (owner != null && owner.startsWith("io.twinudf.")) {
        registry.dropFunction(name);
      }
    }
  }

  /** For a Spark Connect client, which can reach the server's JVM only by SQL's java_method. */
  public static void inActiveSession(String action) {
    Compatibility.require();
    Reflection.call(new Installer(), action, SparkSession.active());
  }

  /** Installs into sessions that are yet to be built. */
  public void inject(SparkSessionExtensions extensions) {
    for (Definition definition : Catalogue.ALL) {
      String name = PREFIX + definition.name();
      ExpressionInfo info = new ExpressionInfo(definition.twin().getClass().getName(), name);
      Object function = new Tuple3<>(new FunctionIdentifier(name), info, new Builder(definition));
      Reflection.call(extensions, "injectFunction", function);
    }
    Object report =
        new Tuple3<>(
            new FunctionIdentifier(REPORT), new ExpressionInfo(null, REPORT), new Report());
    Reflection.call(extensions, "injectFunction", report);
    addPlanner(extensions);
    extensions.injectCheckRule(
        new AbstractFunction1<>() {
          @Override
          public Function1<LogicalPlan, BoxedUnit> apply(SparkSession session) {
            prepare(session);
            return new BareNamesOnRequest(session);
          }
        });
  }

  /** The session's ledger as JSON, for a Spark Connect client. */
  private static final class Report extends AbstractFunction1<Object, Expression> {
    @Override
    public Expression apply(Object arguments) {
      return Literal$.MODULE$.apply(new Ledger().report(SparkSession.active()));
    }
  }

  /**
   * An injected function would be a built-in, which from Spark 4.2 hides the user's own. So bare
   * names are added when the analyzer is made or, if they are asked for later, after its next plan.
   */
  private static final class BareNamesOnRequest extends AbstractFunction1<LogicalPlan, BoxedUnit> {
    private final SparkSession session;
    private volatile boolean added;

    BareNamesOnRequest(SparkSession session) {
      this.session = session;
      apply(null);
    }

    @Override
    public BoxedUnit apply(LogicalPlan ignored) {
      if (!added && Boolean.parseBoolean(session.conf().get(BareNames.SETTING, "false"))) {
        added = true;
        new BareNames().add(session);
      }
      return BoxedUnit.UNIT;
    }
  }

  static List<FunctionIdentifier> identifiers(FunctionRegistry registry) {
    return Reflection.fromScala(Reflection.call(registry, "listFunction"));
  }

  static List<String> names(FunctionRegistry registry) {
    return unqualified(registry).map(FunctionIdentifier::funcName).collect(toList());
  }

  /** The built-in and the temporary functions. */
  private static Stream<FunctionIdentifier> unqualified(FunctionRegistry registry) {
    return identifiers(registry).stream()
        .filter(name -> name.database().isEmpty() || name.catalog().contains("system"));
  }
}
