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
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;

/** Runs an aggregate by Spark's own operator, on groups that come as an array for each column. */
public final class GroupCall implements Fallback {
  private static final long serialVersionUID = 1;

  private final SparkOperator python;
  private final DataType[] types;

  GroupCall(Planning planning, LogicalPlan like, AggregateExpression aggregate) {
    Attribute key = Calls.column("group", DataTypes.LongType);
    List<Attribute> input = new ArrayList<>();
    List<Expression> arguments = new ArrayList<>();
    for (Expression argument : Reflection.<Expression>children(aggregate.aggregateFunction())) {
      Attribute column = Calls.column("argument", argument.dataType());
      input.add(column);
      boolean isNamed = argument instanceof NamedArgumentExpression;
      arguments.add(isNamed ? Reflection.withChildren(argument, List.of(column)) : column);
    }
    types = input.stream().map(Expression::dataType).toArray(DataType[]::new);
    input.add(key);
    Expression function =
        Reflection.<Expression>withChildren(aggregate.aggregateFunction(), arguments);
    Expression result = ((PythonUDAF) function).toAggregateExpression();
    Map<Integer, Object> fields =
        Map.of(
            0, Reflection.toScala(List.of(key)),
            1, Reflection.toScala(List.of(Calls.named(result, "result"))));
    SparkPlan operator = planning.bySpark("Aggregation", Reflection.copy(like, fields));
    python = new SparkOperator(planning.session, operator, input);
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
              Arrays.setAll(columns, groups.next()::getArray);
              size = columns[0].numElements();
              at = 0;
              number++;
            }
            Object[] values = new Object[types.length + 1];
            for (int i = 0; i < types.length; i++) {
              values[i] = columns[i].isNullAt(at) ? null : columns[i].get(at, types[i]);
            }
            values[types.length] = number;
            at++;
            return new GenericInternalRow(values);
          }
        },
        row -> row);
  }

  @Override
  public int batchSize() {
    return 1;
  }
}
