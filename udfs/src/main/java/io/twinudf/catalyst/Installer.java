package io.twinudf.catalyst;

import io.twinudf.Catalogue;
import io.twinudf.Definition;
import java.util.List;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.catalyst.FunctionIdentifier;
import org.apache.spark.sql.catalyst.analysis.FunctionRegistry;
import org.apache.spark.sql.catalyst.analysis.FunctionRegistry$;
import org.apache.spark.sql.catalyst.expressions.ExpressionInfo;
import scala.Tuple3;
import scala.runtime.AbstractFunction1;

/** Puts the functions and the optimizer rule into sessions. */
public final class Installer {
  private static final String PREFIX = "twin_";

  /**
   * Installs into a running session; safe to repeat. Each function is {@code twin_<name>}, and also
   * {@code <name>} where that name is free.
   */
  public void install(SparkSession session) {
    List<String> taken = names(session.sessionState().functionRegistry());
    for (Definition definition : Catalogue.ALL) {
      for (String name : namesFor(definition, taken)) {
        register(session, name, definition);
      }
    }
    addRule(session);
  }

  static void register(SparkSession session, String name, Definition definition) {
    Object registry = session.sessionState().functionRegistry();
    Reflection.call(
        registry, "createOrReplaceTempFunction", name, new Builder(definition), "scala_udf");
  }

  static synchronized void addRule(SparkSession session) {
    Object experimental = session.experimental();
    List<Object> rules = Reflection.fromScala(Reflection.call(experimental, "extraOptimizations"));
    if (rules.stream().noneMatch(DeviceRule.class::isInstance)) {
      rules.add(new DeviceRule());
      Reflection.call(experimental, "extraOptimizations_$eq", Reflection.toScala(rules));
    }
  }

  /** Frees our names for Python UDFs, which in Spark 4.2 cannot shadow an extension's functions. */
  public void uninstall(SparkSession session) {
    FunctionRegistry registry = session.sessionState().functionRegistry();
    for (FunctionIdentifier name : identifiers(registry)) {
      String owner = registry.lookupFunction(name).get().getClassName();
      boolean ours = owner != null && owner.startsWith("io.twinudf.");
      if (ours && !owner.equals(CompiledBuilder.class.getName())) {
        registry.dropFunction(name);
      }
    }
  }

  /** For a Spark Connect client, which can reach the server's JVM only by SQL's java_method. */
  public static void inActiveSession(String action) {
    Reflection.call(new Installer(), action, SparkSession.active());
  }

  /** Installs into sessions that are yet to be built. */
  public void inject(SparkSessionExtensions extensions) {
    List<String> taken = names(FunctionRegistry$.MODULE$.builtin());
    for (Definition definition : Catalogue.ALL) {
      for (String name : namesFor(definition, taken)) {
        ExpressionInfo info = new ExpressionInfo(definition.twin().getClass().getName(), name);
        Object function = new Tuple3<>(new FunctionIdentifier(name), info, new Builder(definition));
        Reflection.call(extensions, "injectFunction", function);
      }
    }
    extensions.injectPreCBORule(
        new AbstractFunction1<>() {
          @Override
          public DeviceRule apply(SparkSession session) {
            return new DeviceRule();
          }
        });
  }

  private static List<FunctionIdentifier> identifiers(FunctionRegistry registry) {
    return Reflection.fromScala(Reflection.call(registry, "listFunction"));
  }

  private static List<String> names(FunctionRegistry registry) {
    return identifiers(registry).stream().map(FunctionIdentifier::funcName).toList();
  }

  private static List<String> namesFor(Definition definition, List<String> taken) {
    String name = definition.name();
    return taken.contains(name) ? List.of(PREFIX + name) : List.of(PREFIX + name, name);
  }
}
