package io.twinudf.udf;

import io.twinudf.catalyst.Reflection;
import java.io.File;
import java.lang.reflect.Method;
import org.apache.spark.SparkEnv;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.execution.python.HybridRowQueue;
import org.apache.spark.sql.execution.python.HybridRowQueue$;
import org.apache.spark.util.TaskCompletionListener;
import org.apache.spark.util.Utils$;

/**
 * The queue in which Spark's Python operator keeps rows. It counts towards the task's memory,
 * spills to disk, and is closed when the task ends. Its signatures differ from version to version.
 */
final class SpillingQueue {
  private static final Method ADD = Reflection.method(HybridRowQueue.class, "add", 1);
  private static final Method REMOVE = Reflection.method(HybridRowQueue.class, "remove", 0);

  private final HybridRowQueue queue;

  SpillingQueue(int fields) {
    File folder =
        new File((String) Reflection.call(Utils$.MODULE$, "getLocalDir", SparkEnv.get().conf()));
    TaskContext task = TaskContext.get();
    queue = HybridRowQueue$.MODULE$.apply(task.taskMemoryManager(), folder, fields);
    task.addTaskCompletionListener((TaskCompletionListener) ended -> close());
  }

  void add(UnsafeRow row) {
    Reflection.call(ADD, queue, row);
  }

  /** It is valid until the next is removed. */
  UnsafeRow remove() {
    return (UnsafeRow) Reflection.call(REMOVE, queue);
  }

  void close() {
    queue.close();
  }
}
