package io.twinudf.groups;

import static java.util.stream.Collectors.toList;

import io.twinudf.catalyst.Reflection;
import java.util.List;
import java.util.function.Predicate;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.BaseOrdering;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.RowOrdering;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.types.DataType;

/** Finds where sorted rows go on to another key. */
final class Keys implements Predicate<InternalRow> {
  private final UnsafeProjection projection;

  /** Null where only equal bytes are equal keys. */
  private final BaseOrdering ordering;

  private UnsafeRow current;

  /**
   * @param comparesFloatsByValue as Spark does for groups, and not for a window's partitions
   */
  Keys(List<Expression> keys, List<Attribute> input, boolean comparesFloatsByValue) {
    projection = GroupEvaluator.projection(keys, input);
    List<DataType> types = keys.stream().map(Expression::dataType).collect(toList());
    String loose = comparesFloatsByValue ? "(?s).*(collate|float|double).*" : "(?s).*collate.*";
    ordering =
        types.stream().anyMatch(type -> type.catalogString().matches(loose))
            ? (BaseOrdering)
                Reflection.callStatic(
                    RowOrdering.class, "createNaturalAscendingOrdering", Reflection.toScala(types))
            : null;
  }

  /** Whether its key differs from that of the row before. */
  @Override
  public boolean test(InternalRow row) {
    UnsafeRow key = projection.apply(row);
    if (current != null
        && (key.equals(current) || ordering != null && ordering.compare(key, current) == 0)) {
      return false;
    }
    current = key.copy();
    return true;
  }
}
