package io.twinudf.udf;

import io.twinudf.catalyst.Calls;
import io.twinudf.catalyst.Reflection;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GetArrayStructFields;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.PythonUDF;
import org.apache.spark.sql.catalyst.expressions.aggregate.CollectList;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.aggregate.BaseAggregateExec;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import scala.Option;

/** Plans functions of whole groups for the GPU: the plugin collects each group into one row. */
final class CollectedGroups {
  private CollectedGroups() {}

  /**
   * {@code collect_list} drops NULLs, and cannot keep columns in step, so it gets one struct.
   *
   * @param grouping gives Spark's plan for the keys and one more aggregate
   * @param fallbacks one for each call
   */
  static SparkPlan planned(
      Planning planning,
      SparkPlan python,
      Function<NamedExpression, SparkPlan> grouping,
      List<Planning.Call> calls,
      List<GroupCall> fallbacks) {
    List<Expression> read = new ArrayList<>();
    for (Planning.Call call : calls) {
      call.chain.arguments().stream().filter(a -> Planning.indexOf(a, read) < 0).forEach(read::add);
    }
    Expression row = Calls.struct(read);
    NamedExpression group = Calls.named(new CollectList(row).toAggregateExpression(), "group");
    StructField[] fields = ((StructType) row.dataType()).fields();
    List<Planning.Call> ofArrays = new ArrayList<>();
    Map<PythonUDF, Fallback> byFunction = new IdentityHashMap<>();
    for (Planning.Call call : calls) {
      List<Expression> arrays = new ArrayList<>();
      for (Expression argument : call.chain.arguments()) {
        int at = Planning.indexOf(argument, read);
        arrays.add(
            new GetArrayStructFields(group.toAttribute(), fields[at], at, fields.length, true));
      }
      byFunction.put(call.chain.last(), fallbacks.get(ofArrays.size()));
      ofArrays.add(new Planning.Call(call.chain.with(arrays), call.verdict, call.result));
    }
    SparkPlan groups = afterTheShuffleOf(python, grouping.apply(group));
    return planning.compiled(
        ofArrays, groups, Place.GPU, some -> byFunction.get(some.get(0).chain.last()));
  }

  /**
   * Spark would collect parts of the groups first, and shuffle those. With the shuffle that
   * Python's operator needs, either can follow it once the {@link GroupSizes} are known.
   */
  private static SparkPlan afterTheShuffleOf(SparkPlan python, SparkPlan groups) {
    Object keys = Option.apply(Reflection.call(GroupedInput.distributionOf(python), "clustering"));
    SparkPlan parts = Reflection.<SparkPlan>children(groups).get(0);
    if (!(parts instanceof BaseAggregateExec)) { // it collects them in one step already
      return groups;
    }
    return Reflection.withChildren(groups, List.of(Reflection.copy(parts, Map.of(0, keys))));
  }
}
