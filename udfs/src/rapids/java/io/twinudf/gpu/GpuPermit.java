package io.twinudf.gpu;

import ai.rapids.cudf.Rmm;
import com.nvidia.spark.rapids.ShimReflectionUtils;
import io.twinudf.catalyst.Reflection;
import org.apache.spark.TaskContext;

/**
 * The plugin lets only a few tasks use the GPU at once. A task that waits for Python gives up its
 * turn, or else only those few would have a worker.
 */
final class GpuPermit {
  /** The waiting task's batch cannot be spilled, so no more are let in past this share. */
  private static final double MOST_OF_THE_POOL = 0.25;

  private GpuPermit() {}

  /** The work must not use the GPU. */
  static void giveUpDuring(Runnable work) {
    TaskContext task = TaskContext.get();
    if (task == null || Rmm.getTotalBytesAllocated() > MOST_OF_THE_POOL * Rmm.getPoolSize()) {
      work.run();
      return;
    }
    Class<?> type = ShimReflectionUtils.loadClass("com.nvidia.spark.rapids.GpuSemaphore$");
    Object semaphore;
    try {
      semaphore = type.getField("MODULE$").get(null);
    } catch (ReflectiveOperationException e) {
      throw Reflection.rethrow(e);
    }
    Reflection.call(semaphore, "releaseIfNecessary", task);
    try {
      work.run();
    } finally {
      Reflection.call(semaphore, "acquireIfNecessary", task);
    }
  }
}
