package io.twinudf.udf;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;

/**
 * The fallback of a pandas function for which it may matter whether a batch's integers have turned
 * into floats, as they do beside a NULL.
 *
 * <p>Its program takes one more argument. With false, it hands over each row for which that
 * matters. With true, it takes the integers to have stayed integers, and hands over each row that
 * would turn them. A batch that passes neither way goes to Python whole.
 */
public final class InBatches implements Fallback {
  private static final long serialVersionUID = 1;

  final Batching batching;
  private final Fallback python;

  InBatches(Fallback python, Batching batching) {
    this.python = python;
    this.batching = batching;
  }

  /** Those of the program, for a function with these. */
  public static List<Expression> arguments(List<Expression> given, boolean hasNoFloats) {
    List<Expression> all = new ArrayList<>(given);
    all.add(new Literal(hasNoFloats, DataTypes.BooleanType));
    return all;
  }

  @Override
  public Iterator<InternalRow> answers(Iterator<? extends InternalRow> rows) {
    List<Expression> sent = new ArrayList<>();
    for (StructField field : batching.columns.fields()) {
      sent.add(new BoundReference(sent.size(), field.dataType(), true));
    }
    sent.remove(batching.flag);
    return python.answers(Workers.projected(rows, sent));
  }

  @Override
  public int batchSize() {
    return batching.limits.mostRows;
  }
}
