package io.twinudf.report;

import io.twinudf.catalyst.Reflection;
import io.twinudf.service.Message;
import io.twinudf.service.Python;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.WeakHashMap;
import java.util.concurrent.TimeoutException;
import org.apache.commons.collections4.map.LRUMap;
import org.apache.spark.SparkContext;
import org.apache.spark.api.python.PythonFunction;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.internal.SQLConf;

/**
 * The entries of one session and of its copies, such as a stream's. The users of a Connect server
 * do not see each other's.
 */
public final class Ledger {
  private static final String ID = "spark.twinudf.ledger", SHARED = "application";
  private static final int MOST_ENTRIES = 1000;

  /** Only the settings of its sessions hold a ledger's key, so it is freed with them. */
  private static final Map<String, Ledger> ALL = new WeakHashMap<>();

  /** Also the owner of the session's compiler. */
  public final Object identity = new Object();

  private final Map<Object, Entry> entries = new LRUMap<>(MOST_ENTRIES);
  private final Set<String> paths = new LinkedHashSet<>();
  private Python python;
  private long made;

  /** Gives a new session a ledger of its own, unless one report is to cover the application. */
  public static void open(SparkSession session) {
    SQLConf settings = session.sessionState().conf();
    if (!settings.contains(ID) && !FinalReport.isWanted(session.sparkContext())) {
      settings.setConfString(ID, UUID.randomUUID().toString());
    }
  }

  public static Ledger of(SparkSession session) {
    return of(session.sessionState().conf().getConfString(ID, SHARED));
  }

  private static synchronized Ledger of(String id) {
    return ALL.computeIfAbsent(id, absent -> new Ledger());
  }

  /** The context has stopped, and the next starts anew. */
  static synchronized Ledger closeShared() {
    Ledger shared = of(SHARED);
    ALL.clear();
    return shared;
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
    python = Python.like(function);
    paths.addAll(Python.pathsOf(function));
    return entries.computeIfAbsent(
        keyOf(name, command), absent -> new Entry(made++, name, command));
  }

  /** Or null. */
  synchronized Entry existing(String name, PythonFunction function) {
    return entries.get(keyOf(name, Python.commandOf(function)));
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
    var described = entries.values().stream().map(Entry::described).toList();
    Object whole = Map.of("entries", described, "paths", paths, "options", options);
    return Message.JSON.valueToTree(whole).toString();
  }
}
