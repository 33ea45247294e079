package io.twinudf.report;

import static java.util.stream.Collectors.toList;

import io.twinudf.catalyst.Reflection;
import io.twinudf.service.Message;
import io.twinudf.service.Python;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import org.apache.commons.collections4.map.LRUMap;
import org.apache.spark.SparkContext;
import org.apache.spark.api.python.PythonFunction;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.SparkStrategy;
import scala.collection.immutable.Seq;

/**
 * The entries of one session and of its copies, such as a stream's. The users of a Connect server
 * do not see each other's.
 */
public final class Ledger {
  private static final int MOST_ENTRIES = 1000;

  /** How the names of twinudf's own Python functions start: see opting_out.py. */
  private static final String INTERNAL = "twinudf.";

  /** Has every session's entries too, if the application is to end with a report. */
  private static Ledger ofTheApplication = new Ledger();

  /** Also the owner of the session's compiler. */
  public final Object identity = new Object();

  /** The values of modules, as "module.name", that some UDF of the session may change. */
  public final Set<String> changedValues = ConcurrentHashMap.newKeySet();

  private final Map<Object, Entry> entries = new LRUMap<>(MOST_ENTRIES);
  private final Map<Object, BuiltInEntry> builtIns = new LRUMap<>(MOST_ENTRIES, 16);

  /** With the number of queries that had each. */
  private final Map<Departure, Integer> departures = new LRUMap<>(MOST_ENTRIES, 16);

  private Python python;
  private boolean isInTheFinalReport;

  /** It plans nothing. A session's copies get its strategies, and no SQL can see or reset them. */
  private static final class Holder extends SparkStrategy {
    final Ledger ledger = new Ledger();

    @Override
    public Seq<SparkPlan> apply(LogicalPlan plan) {
      return Reflection.toScala(List.of());
    }
  }

  /** The first call must come before the session is copied. */
  public static Ledger of(SparkSession session) {
    Object experimental = session.experimental();
    synchronized (experimental) {
      List<Object> all = Reflection.fromScala(Reflection.call(experimental, "extraStrategies"));
      for (Object strategy : all) {
        if (strategy instanceof Holder) {
          return ((Holder) strategy).ledger;
        }
      }
      Holder holder = new Holder();
      holder.ledger.isInTheFinalReport = FinalReport.isWanted(session.sparkContext());
      all.add(holder);
      Reflection.call(experimental, "extraStrategies_$eq", Reflection.toScala(all));
      return holder.ledger;
    }
  }

  /** The context has stopped, and the next starts anew. */
  static synchronized Ledger closeTheApplications() {
    Ledger closed = ofTheApplication;
    ofTheApplication = new Ledger();
    return closed;
  }

  private static synchronized void addToTheApplications(Entry entry, Python python) {
    ofTheApplication.entries.put(entry, entry);
    ofTheApplication.python = python;
  }

  /** For {@code twinudf.report}. */
  public String report(SparkSession session) {
    SparkContext context = session.sparkContext();
    try {
      context.listenerBus().waitUntilEmpty();
    } catch (TimeoutException e) {
      // The rows of the last queries' Python stages are missing.
    }
    return of(session).toJson(Map.of());
  }

  public synchronized Entry entry(String name, PythonFunction function) {
    byte[] command = Python.commandOf(function);
    if (name.startsWith(INTERNAL)) {
      return new Entry(name, command, Python.pathsOf(function)); // which no report has
    }
    python = Python.like(function);
    Entry entry =
        entries.computeIfAbsent(
            keyOf(name, command), absent -> new Entry(name, command, Python.pathsOf(function)));
    if (isInTheFinalReport) {
      addToTheApplications(entry, python);
    }
    return entry;
  }

  /** Or null. */
  synchronized Entry existing(String name, PythonFunction function) {
    return entries.get(keyOf(name, Python.commandOf(function)));
  }

  /** Of one of Spark's own functions. Equal identities stand for equal expressions. */
  public BuiltInEntry builtIn(String identity, String name) {
    BuiltInEntry entry;
    synchronized (this) {
      entry = builtIns.computeIfAbsent(identity, absent -> new BuiltInEntry(name));
    }
    alsoInTheApplications(ledger -> ledger.builtIns.put(entry, entry));
    return entry;
  }

  /** Or null. */
  public synchronized BuiltInEntry existingBuiltIn(String identity) {
    return builtIns.get(identity);
  }

  /** Or null. */
  public synchronized BuiltInEntry anyBuiltIn(String name) {
    return builtIns.values().stream().filter(one -> one.name().equals(name)).findAny().orElse(null);
  }

  /** Those of one query. */
  public void addDepartures(Set<Departure> found) {
    Consumer<Ledger> add =
        ledger -> found.forEach(one -> ledger.departures.merge(one, 1, Integer::sum));
    synchronized (this) {
      add.accept(this);
    }
    alsoInTheApplications(add);
  }

  private void alsoInTheApplications(Consumer<Ledger> change) {
    if (isInTheFinalReport) {
      synchronized (Ledger.class) {
        change.accept(ofTheApplication);
      }
    }
  }

  synchronized boolean hasNewsOfTheGpu() {
    return !departures.isEmpty() || !builtIns.isEmpty();
  }

  private static Object keyOf(String name, byte[] command) {
    try {
      return List.of(name, ByteBuffer.wrap(MessageDigest.getInstance("SHA-256").digest(command)));
    } catch (NoSuchAlgorithmException e) {
      throw Reflection.rethrow(e);
    }
  }

  /** Of the latest function, or null if there was none. */
  synchronized Python python() {
    return python;
  }

  synchronized String toJson(Map<String, Object> options) {
    var described = entries.values().stream().map(Entry::described).collect(toList());
    var replaced = builtIns.values().stream().map(BuiltInEntry::described).collect(toList());
    var left =
        departures.entrySet().stream()
            .map(one -> List.of(one.getKey(), one.getValue()))
            .collect(toList());
    Object whole =
        Map.of("entries", described, "builtIns", replaced, "departures", left, "options", options);
    return Message.JSON.valueToTree(whole).toString();
  }
}
