package io.twinudf.udf;

import io.twinudf.compiled.HandOver;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;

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

  /** The first of such a program's own causes: see compiler/batches/entry.py. */
  public static final int CAUSE = HandOver.FOLLOWS + 1;

  private final Fallback python;
  private final int batchSize = sizeInTheQuery();

  /** The function's, which are all of the program's but the last. */
  private final StructType arguments;

  /** Whether a row that needs its batch may change the answers that the first way has given. */
  final boolean changesOtherRows;

  InBatches(Fallback python, StructType arguments, Verdict verdict) {
    this.python = python;
    this.arguments = arguments;
    changesOtherRows = verdict.has(Verdict.Trait.CHANGES_OTHER_ROWS);
  }

  static int sizeInTheQuery() {
    int rows = SQLConf.get().arrowMaxRecordsPerBatch();
    return rows > 0 ? rows : Integer.MAX_VALUE;
  }

  /** Those of the program, for a function with these. */
  public static List<Expression> arguments(List<Expression> given, boolean hasNoFloats) {
    List<Expression> all = new ArrayList<>(given);
    all.add(new Literal(hasNoFloats, DataTypes.BooleanType));
    return all;
  }

  /** Whether the answer for a row that was handed over for this may depend on its batch. */
  public static boolean needsItsBatch(int cause) {
    return cause == CAUSE || cause == HandOver.WIDE_INTEGER;
  }

  @Override
  public Iterator<InternalRow> answers(Iterator<? extends InternalRow> rows) {
    UnsafeProjection shorter = UnsafeProjection.create(arguments);
    return python.answers(
        Workers.output(new Workers.Input(rows), (InternalRow row) -> shorter.apply(row)));
  }

  @Override
  public int batchSize() {
    return batchSize;
  }
}
