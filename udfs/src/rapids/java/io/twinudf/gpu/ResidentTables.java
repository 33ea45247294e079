package io.twinudf.gpu;

import ai.rapids.cudf.Cuda;
import ai.rapids.cudf.Rmm;
import io.twinudf.functions.features.TableLookup;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.apache.spark.TaskContext;
import org.apache.spark.util.TaskCompletionListener;

/**
 * Keeps a table on the GPU until the last running task that has used it ends. So an executor's
 * tasks share one copy, and none is left when the query is over or the plugin shuts down.
 */
final class ResidentTables {
  /** The plugin cannot spill them, so any past this share are copied for each batch instead. */
  private static final double MOST_OF_THE_POOL = 0.125;

  private static final Map<Long, DeviceTable> TABLES = new HashMap<>();
  private static final Map<Long, Set<TaskContext>> USERS = new HashMap<>();

  private ResidentTables() {}

  /**
   * The caller closes it. No lock is held during a copy, which may wait for other tasks' memory.
   */
  static DeviceTable get(TableLookup lookup) {
    TaskContext task = TaskContext.get();
    DeviceTable resident = task == null ? null : share(lookup.id(), task, null);
    if (resident != null) {
      return resident;
    }
    try (DeviceTable copy = DeviceTable.upload(lookup)) {
      resident = task == null ? null : share(lookup.id(), task, copy);
      return resident == null ? copy.share() : resident;
    }
  }

  /** The resident table, which {@code copy} becomes if there is none and it fits; or null. */
  private static DeviceTable share(long id, TaskContext task, DeviceTable copy) {
    DeviceTable shared;
    boolean isNewUser;
    synchronized (TABLES) {
      if (copy != null && !TABLES.containsKey(id) && fits(copy)) {
        TABLES.put(id, copy.share());
        USERS.put(id, new HashSet<>());
      }
      if (!TABLES.containsKey(id)) {
        return null;
      }
      shared = TABLES.get(id).share();
      isNewUser = USERS.get(id).add(task);
    }
    if (isNewUser) {
      task.addTaskCompletionListener((TaskCompletionListener) ended -> release(id, task));
    }
    return shared;
  }

  private static boolean fits(DeviceTable table) {
    long pool = Rmm.getPoolSize() > 0 ? Rmm.getPoolSize() : Cuda.memGetInfo().total;
    long used = TABLES.values().stream().mapToLong(DeviceTable::bytes).sum();
    return used + table.bytes() <= MOST_OF_THE_POOL * pool;
  }

  private static void release(long id, TaskContext task) {
    DeviceTable unused;
    synchronized (TABLES) {
      USERS.get(id).remove(task);
      if (!USERS.get(id).isEmpty()) {
        return;
      }
      USERS.remove(id);
      unused = TABLES.remove(id);
    }
    unused.close();
  }
}
