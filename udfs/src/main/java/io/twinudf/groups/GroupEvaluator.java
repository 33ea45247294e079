package io.twinudf.groups;

import io.twinudf.catalyst.Reflection;
import io.twinudf.compiled.HandOver;
import io.twinudf.compiled.Row;
import java.io.Serializable;
import java.util.List;
import java.util.function.Predicate;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.SpecializedGetters;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;

/**
 * One task's use of an operator's twins. A unit is what they finish or hand over as a whole: a
 * group, a window's partition, a batch, or one row of a data frame.
 */
public abstract class GroupEvaluator {
  /** Runs on an executor. */
  public interface Maker extends Serializable {
    GroupEvaluator make(List<Attribute> input, List<Row> twins);
  }

  /** In the place of a cause. */
  static final int TOO_LARGE = -1;

  /** It is given each row in turn. Null if each row is a unit. */
  final Predicate<InternalRow> startsAUnit;

  private final List<Row> twins;

  /** Of the latest unit that was handed over. */
  int site, cause;

  /** Whether null stands among the latest unit's rows, for one that is handed over by itself. */
  boolean hasOddRows;

  GroupEvaluator(Predicate<InternalRow> startsAUnit, List<Row> twins) {
    this.startsAUnit = startsAUnit;
    this.twins = twins;
  }

  /** The operator's rows for a unit, or null to hand it over. They last until the next call. */
  abstract List<InternalRow> evaluate(List<InternalRow> unit);

  /** Whether a twin runs once for a unit, and not once for each of its rows. */
  boolean reduces() {
    return false;
  }

  /** Whether Python tells units apart by counting rows, so that none may be sent among others. */
  boolean isABatch() {
    return false;
  }

  /** Of one of the odd rows. */
  int causeAt(int row) {
    return cause;
  }

  /** Whether a twin reads the clock or draws random numbers. */
  final boolean varies() {
    return twins.stream().anyMatch(Row::varies);
  }

  /** A result, or a {@link HandOver}. */
  final Object call(int site, SpecializedGetters arguments) {
    Object found = twins.get(site).evaluate(arguments);
    if (found instanceof HandOver) {
      handOver(site, ((HandOver) found).cause);
    }
    return found;
  }

  final void handOver(int site, int cause) {
    this.site = site;
    this.cause = cause;
  }

  static UnsafeProjection projection(List<Expression> values, List<Attribute> input) {
    return Reflection.cast(
        Reflection.callStatic(
            UnsafeProjection.class,
            "create",
            Reflection.toScala(values),
            Reflection.toScala(input)));
  }
}
