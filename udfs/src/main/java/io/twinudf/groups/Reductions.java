package io.twinudf.groups;

import static java.util.stream.Collectors.toList;

import io.twinudf.compiled.HandOver;
import io.twinudf.compiled.Row;
import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.JoinedRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;

/** Gives one row for each group. */
public final class Reductions extends GroupEvaluator {
  private final List<GroupColumns> arguments;

  /** Null if the one result is a struct, which is the whole row. */
  private final UnsafeProjection ofKeys;

  private Reductions(
      List<Expression> keys,
      List<List<Expression>> arguments,
      boolean givesKeys,
      List<Attribute> input,
      List<Row> twins) {
    super(new Keys(keys, input, true), twins);
    this.arguments = arguments.stream().map(one -> new GroupColumns(one, input)).collect(toList());
    ofKeys = givesKeys ? projection(keys, input) : null;
  }

  /** For aggregates: a row has the keys and then each twin's result. */
  public static Maker afterTheKeys(List<Expression> keys, List<List<Expression>> arguments) {
    return (input, twins) -> new Reductions(keys, arguments, true, input, twins);
  }

  /** For {@code applyInPandas}. */
  public static Maker toStructs(List<Expression> keys, List<Expression> arguments) {
    return (input, twins) -> new Reductions(keys, List.of(arguments), false, input, twins);
  }

  @Override
  boolean reduces() {
    return true;
  }

  @Override
  List<InternalRow> evaluate(List<InternalRow> group) {
    Object[] results = new Object[arguments.size()];
    for (int site = 0; site < results.length; site++) {
      arguments.get(site).fill(group);
      results[site] = call(site, arguments.get(site).slice(0, group.size()));
      if (results[site] instanceof HandOver) {
        return null;
      }
    }
    return List.of(
        ofKeys == null
            ? (InternalRow) results[0]
            : new JoinedRow(ofKeys.apply(group.get(0)), new GenericInternalRow(results)));
  }
}
