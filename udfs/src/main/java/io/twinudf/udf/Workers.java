package io.twinudf.udf;

import io.twinudf.catalyst.Reflection;
import java.lang.reflect.Array;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import org.apache.spark.TaskContext;
import org.apache.spark.api.python.PythonRunner$;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.execution.python.EvalPythonExec;
import scala.Option;
import scala.Tuple2;
import scala.collection.AbstractIterator;

/** What every call of a Python worker in mid-task needs. */
public final class Workers {
  private Workers() {}

  /** Spark watches a worker once for each task, and would not end a second call's on a cancel. */
  public static TaskContext watchedAnew() {
    TaskContext task = TaskContext.get();
    Set<Tuple2<Object, Object>> watched =
        Reflection.cast(Reflection.call(PythonRunner$.MODULE$, "runningMonitorThreads"));
    watched.removeIf(key -> key._2().equals(task.taskAttemptId()));
    return task;
  }

  /** An item of the worker's output is valid until {@code hasNext} or {@code next} is called. */
  public static <T> Iterator<InternalRow> output(Object items, Function<T, InternalRow> asRow) {
    scala.collection.Iterator<T> source = Reflection.cast(items);
    return new Iterator<>() {
      @Override
      public boolean hasNext() {
        return source.hasNext();
      }

      @Override
      public InternalRow next() {
        source.hasNext(); // some of Spark's iterators fetch only there
        return asRow.apply(source.next());
      }
    };
  }

  /** Each is valid until the next is asked for. The columns are bound. */
  static Iterator<InternalRow> projected(
      Iterator<? extends InternalRow> rows, List<Expression> columns) {
    Object made =
        Reflection.callStatic(UnsafeProjection.class, "create", Reflection.toScala(columns));
    return output(new Input(rows), (InternalRow row) -> ((UnsafeProjection) made).apply(row));
  }

  /** The places of a chain's arguments among these, in the form that this Spark takes. */
  static Object offsets(SparkSession session, Chain chain, List<Expression> among) {
    // A column that is passed twice is one object in Python.
    int[] places = chain.arguments().stream().mapToInt(among::indexOf).toArray();
    if (session.version().startsWith("3.")) {
      return places;
    }
    Class<?> type = Reflection.nested(EvalPythonExec.class, "ArgumentMetadata");
    Object[] made = (Object[]) Array.newInstance(type, places.length);
    for (int i = 0; i < made.length; i++) {
      Object[] fields = {places[i], Option.apply(chain.keywordOf(i)), false}; // Spark 4.0 has two
      made[i] = Reflection.constructWithFirst(type, fields);
    }
    return made;
  }

  /** Spark may keep a worker's input until the task ends, so this lets go of the rows. */
  public static final class Input extends AbstractIterator<InternalRow>
      implements Iterator<InternalRow> {
    private Iterator<? extends InternalRow> rows;

    public Input(Iterator<? extends InternalRow> rows) {
      this.rows = rows;
    }

    @Override
    public boolean hasNext() {
      rows = rows != null && rows.hasNext() ? rows : null;
      return rows != null;
    }

    @Override
    public InternalRow next() {
      return rows.next();
    }
  }
}
