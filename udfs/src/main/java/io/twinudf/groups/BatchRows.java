package io.twinudf.groups;

import io.twinudf.compiled.HandOver;
import io.twinudf.compiled.Row;
import io.twinudf.udf.ArrowBatch;
import io.twinudf.udf.Batching;
import io.twinudf.udf.InBatches;
import java.util.AbstractList;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.JoinedRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;

/** Runs a function that is {@link InBatches} on the very batches that Python would get. */
public final class BatchRows extends GroupEvaluator {
  private final UnsafeProjection ofAnyBatch, ofIntegers;

  /** Or else the result is a struct that takes the row's place, or NULL to drop it. */
  private final boolean addsAColumn;

  private final Batching batching;
  private Object[] results;

  private BatchRows(
      Batching batching,
      Predicate<InternalRow> startsABatch,
      List<Expression> arguments,
      boolean addsAColumn,
      List<Attribute> input,
      List<Row> twins) {
    super(startsABatch, twins);
    this.batching = batching;
    this.addsAColumn = addsAColumn;
    ofAnyBatch = projection(InBatches.arguments(arguments, false), input);
    ofIntegers = projection(InBatches.arguments(arguments, true), input);
  }

  /**
   * For {@code pandas_udf} and {@code mapInPandas}.
   *
   * @param all the columns that {@link Batching} has
   */
  public static Maker ofBatches(
      Batching batching, List<Expression> arguments, List<Expression> all) {
    return (input, twins) ->
        new BatchRows(
            batching, starts(batching, all, input), arguments, !batching.isOfFrames, input, twins);
  }

  /** For {@code applyInPandas}. */
  public static Maker ofGroups(Batching batching, List<Expression> keys, List<Expression> columns) {
    return (input, twins) ->
        new BatchRows(batching, new Keys(keys, input, true), columns, false, input, twins);
  }

  private static Predicate<InternalRow> starts(
      Batching batching, List<Expression> columns, List<Attribute> input) {
    ArrowBatch batch = new ArrowBatch(batching);
    UnsafeProjection given = batch.readsRows() ? projection(columns, input) : null;
    return row -> {
      if (batch.isFull()) {
        batch.clear();
      }
      batch.add(given == null ? row : given.apply(row));
      return batch.rows() == 1;
    };
  }

  @Override
  boolean isABatch() {
    return true;
  }

  @Override
  int causeAt(int row) {
    return ((HandOver) results[row]).cause;
  }

  @Override
  List<InternalRow> evaluate(List<InternalRow> batch) {
    results = new Object[batch.size()];
    if (!passes(batch, ofAnyBatch) && !passes(batch, ofIntegers)) {
      return null;
    }
    if (addsAColumn) {
      return withResults(batch);
    }
    List<InternalRow> rows = new ArrayList<>(results.length);
    for (Object found : results) {
      if (found != null) {
        rows.add(found instanceof HandOver ? null : (InternalRow) found);
      }
    }
    return rows;
  }

  /** Each of its rows is valid until the next is asked for. */
  private List<InternalRow> withResults(List<InternalRow> batch) {
    Object[] result = new Object[2]; // the second is the NULL of any ballast
    JoinedRow joined = new JoinedRow(null, new GenericInternalRow(result));
    return new AbstractList<>() {
      @Override
      public InternalRow get(int at) {
        result[0] = results[at];
        return result[0] instanceof HandOver ? null : joined.withLeft(batch.get(at));
      }

      @Override
      public int size() {
        return results.length;
      }
    };
  }

  private boolean passes(List<InternalRow> batch, UnsafeProjection arguments) {
    hasOddRows = false;
    for (int at = 0; at < results.length; at++) {
      Object found = call(0, arguments.apply(batch.get(at)));
      // A string may be a view of the projection's row.
      results[at] = found instanceof Number ? found : InternalRow.copyValue(found);
      if (found instanceof HandOver) {
        if (arguments == ofIntegers || batching.isNeededFor(cause)) {
          return false;
        }
        hasOddRows = true;
      }
    }
    return true;
  }
}
