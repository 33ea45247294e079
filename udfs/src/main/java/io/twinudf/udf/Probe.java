package io.twinudf.udf;

import io.twinudf.catalyst.Calls;
import io.twinudf.catalyst.Reflection;
import java.util.List;
import org.apache.spark.SparkException;
import org.apache.spark.api.python.PythonEvalType;
import org.apache.spark.api.python.PythonException;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.OneRowRelation;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.execution.CommandExecutionMode;
import org.apache.spark.sql.types.DataTypes;

/** Asks a Python worker that has the files, broadcasts and environment of some functions. */
final class Probe {
  private static final ThreadLocal<Boolean> IS_RUNNING = ThreadLocal.withInitial(() -> false);

  private Probe() {}

  /** The compiler is waiting for its answer, and so cannot be asked about it. */
  static boolean isRunning() {
    return IS_RUNNING.get();
  }

  /** The bytes that the pickled UDF gives, or null if its task fails. */
  static byte[] run(SparkSession session, Chain chain, byte[] command) {
    Expression call =
        chain.besideIt(
            "twinudf_probe",
            command,
            DataTypes.BinaryType,
            List.of(),
            PythonEvalType.SQL_BATCHED_UDF());
    Object columns = Reflection.toScala(List.of(Calls.named(call, "found")));
    Project query = Reflection.construct(Project.class, columns, new OneRowRelation());
    IS_RUNNING.set(true);
    try {
      return session
          .sessionState()
          .executePlan(query, CommandExecutionMode.SKIP())
          .executedPlan()
          .executeCollect()[0]
          .getBinary(0);
    } catch (Exception e) {
      boolean isAborted = e instanceof SparkException && e.getMessage().contains("Job aborted");
      if (isAborted || e instanceof PythonException) {
        return null;
      }
      throw e; // such as a cancellation
    } finally {
      IS_RUNNING.remove();
    }
  }
}
