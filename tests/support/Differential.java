import io.twinudf.sparkfunctions.Description;
import io.twinudf.catalyst.Reflection;
import io.twinudf.compiled.*;
import io.twinudf.service.Message;
import java.util.*;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.*;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.types.*;

/** Runs a replacement's Java twin beside Spark's own expression, row by row. Janino compiles it. */
public class Differential {
  private InternalRow[] rows;
  private List columns;
  private final List found = new ArrayList();

  public void load(SparkPlan scan, LogicalPlan analyzed) {
    rows = (InternalRow[]) Reflection.call(scan, "executeCollect", new Object[0]);
    columns = Reflection.output(analyzed);
  }

  /** The facts of each part of a projection's only column that the table has. */
  public String describe(LogicalPlan optimized, String keys) {
    found.clear();
    Set known = new HashSet(Arrays.asList(keys.split("\n")));
    List pending = Reflection.fromScala(Reflection.call(optimized, "expressions", new Object[0]));
    List facts = new ArrayList();
    for (int at = 0; at < pending.size(); at++) {
      Expression part = (Expression) pending.get(at);
      String key = Description.keyOf(part, known);
      if (key == null) {
        pending.addAll(Reflection.children(part));
      } else {
        Description described = new Description(part, key);
        found.add(described);
        facts.add(described.facts());
        pending.addAll(described.columns);
      }
    }
    return ((Object) Message.JSON.valueToTree(facts)).toString();
  }

  /** The rows for which a projection's only column raises an error. */
  public String failing(LogicalPlan optimized) {
    Object list = Reflection.call(optimized, "expressions", new Object[0]);
    UnsafeProjection whole = projection(Reflection.fromScala(list));
    List failed = new ArrayList();
    for (int at = 0; at < rows.length; at++) {
      try {
        whole.apply(rows[at]);
      } catch (Throwable e) {
        failed.add(at);
      }
    }
    return failed.toString();
  }

  public String compare(int number, byte[] java, byte[] constants) {
    Description described = (Description) found.get(number);
    Row twin = new Code(new byte[][] {java, constants, new byte[0], new byte[0]}).newRow();
    DataType type = described.bound.dataType();
    UnsafeProjection arguments = projection(described.columns);
    UnsafeProjection sparks = UnsafeProjection.create(described.bound);
    UnsafeProjection stored = UnsafeProjection.create(new DataType[] {type});
    List outcomes = new ArrayList();
    for (int at = 0; at < rows.length; at++) {
      InternalRow given, expected = null;
      String error = null;
      try {
        given = arguments.apply(rows[at]);
      } catch (Throwable e) {
        continue;
      }
      try {
        expected = sparks.apply(given);
      } catch (Throwable e) {
        error = e.toString();
      }
      Object value = twin.evaluate(given);
      if (value instanceof HandOver) {
        outcomes.add(error != null ? (Object) "failed" : (Object) ((HandOver) value).cause);
        continue;
      }
      InternalRow ours = stored.apply(new GenericInternalRow(new Object[] {value}));
      String mine = shown(ours, 0, type), theirs = error != null ? error : shown(expected, 0, type);
      if (error == null && (ours.equals(expected) || !hasText(type) && mine.equals(theirs))) {
        outcomes.add(expected.isNullAt(0) ? "null" : "equal");
      } else {
        String all = "";
        for (int i = 0; i < described.columns.size(); i++) {
          all += "[" + shown(given, i, ((Expression) described.columns.get(i)).dataType()) + "] ";
        }
        outcomes.add("for " + all + "the twin gives [" + mine + "] and Spark [" + theirs + "]");
      }
    }
    return ((Object) Message.JSON.valueToTree(outcomes)).toString();
  }

  /** Other types are also compared as text, for which all NaNs are equal. */
  private boolean hasText(DataType type) {
    return type.json().matches(".*\"(string|binary)\".*");
  }

  private String shown(InternalRow row, int at, DataType type) {
    Expression column = new BoundReference(at, type, true);
    return String.valueOf(new Cast(column, DataTypes.StringType, scala.Option.apply("UTC")).eval(row));
  }

  private UnsafeProjection projection(List expressions) {
    Object[] arguments = {Reflection.toScala(expressions), Reflection.toScala(columns)};
    return (UnsafeProjection) Reflection.callStatic(UnsafeProjection.class, "create", arguments);
  }
}
