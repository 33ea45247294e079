package io.twinudf.udf;

import io.twinudf.catalyst.Calls;
import io.twinudf.catalyst.Reflection;
import io.twinudf.groups.SparkOperator;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.NamedArgumentExpression;
import org.apache.spark.sql.catalyst.expressions.PythonUDAF;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;

/** Runs a function by Spark's own operator, on groups that come as an array for each column. */
public final class GroupCall implements Fallback {
  private static final long serialVersionUID = 1;

  private final SparkOperator python;
  private final DataType[] types;

  /**
   * For each column of the operator's input, the argument that it comes from. It is negative for a
   * key that is made up, the number of the group.
   */
  private final int[] sources;

  /** Whether the operator's whole row is the one result. */
  private final boolean givesAStruct;

  private GroupCall(
      Planning planning,
      SparkPlan operator,
      List<Attribute> input,
      List<? extends Expression> arguments,
      boolean givesAStruct) {
    python = new SparkOperator(planning.session, operator, input);
    types = input.stream().map(Expression::dataType).toArray(DataType[]::new);
    sources = input.stream().mapToInt(column -> Planning.indexOf(column, arguments)).toArray();
    this.givesAStruct = givesAStruct;
  }

  /** For {@code applyInPandas}. A function that is compiled reads no key that its frame lacks. */
  static GroupCall ofFrame(
      Planning planning, SparkPlan python, List<Expression> keys, List<Expression> frame) {
    boolean hasKeys = keys.stream().allMatch(key -> Planning.indexOf(key, frame) >= 0);
    List<Expression> given = hasKeys ? keys : List.of(Calls.column("group", DataTypes.LongType));
    List<Expression> input = new ArrayList<>(given);
    input.addAll(frame);
    SparkPlan operator = Reflection.copy(python, Map.of(0, Reflection.toScala(given)));
    return new GroupCall(planning, operator, Reflection.cast(input), frame, true);
  }

  static GroupCall ofAggregate(Planning planning, AggregateExpression aggregate) {
    Attribute key = Calls.column("group", DataTypes.LongType);
    List<Attribute> input = new ArrayList<>();
    List<Expression> arguments = new ArrayList<>();
    for (Expression argument : Reflection.<Expression>children(aggregate.aggregateFunction())) {
      Attribute column = Calls.column("argument", argument.dataType());
      input.add(column);
      boolean isNamed = argument instanceof NamedArgumentExpression;
      arguments.add(isNamed ? Reflection.withChildren(argument, List.of(column)) : column);
    }
    List<Attribute> columns = List.copyOf(input);
    input.add(key);
    Expression function =
        Reflection.<Expression>withChildren(aggregate.aggregateFunction(), arguments);
    Expression result = ((PythonUDAF) function).toAggregateExpression();
    Map<Integer, Object> fields =
        Map.of(
            0, Reflection.toScala(List.of(key)),
            1, Reflection.toScala(List.of(Calls.named(result, "result"))));
    SparkPlan operator =
        planning.bySpark("Aggregation", Reflection.copy(planning.operator.plan(), fields));
    return new GroupCall(planning, operator, input, columns, false);
  }

  @Override
  public Iterator<InternalRow> answers(Iterator<? extends InternalRow> groups) {
    return python.run(
        new Iterator<InternalRow>() {
          private final ArrayData[] columns = new ArrayData[types.length];
          private long number;
          private int at, size;

          @Override
          public boolean hasNext() {
            return at < size || groups.hasNext();
          }

          @Override
          public InternalRow next() {
            if (at == size) {
              InternalRow group = groups.next();
              Arrays.setAll(columns, i -> sources[i] < 0 ? null : group.getArray(sources[i]));
              size = group.getArray(0).numElements();
              at = 0;
              number++;
            }
            Object[] values = new Object[types.length];
            for (int i = 0; i < types.length; i++) {
              if (columns[i] == null) {
                values[i] = number;
              } else if (!columns[i].isNullAt(at)) {
                values[i] = columns[i].get(at, types[i]);
              }
            }
            at++;
            return new GenericInternalRow(values);
          }
        },
        row -> givesAStruct ? new GenericInternalRow(new Object[] {row}) : row);
  }

  @Override
  public int batchSize() {
    return 1;
  }
}
