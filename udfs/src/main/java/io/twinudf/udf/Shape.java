package io.twinudf.udf;

import io.twinudf.catalyst.Calls;
import io.twinudf.catalyst.Reflection;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.types.DataType;

/**
 * What a {@link CompiledUdfExec} does to a row, by the places of the input's columns.
 *
 * @param kept the columns that pass through, after which come the sites' results
 * @param arguments for each site
 */
record Shape(
    List<BoundReference> kept,
    List<CallSite> sites,
    List<List<BoundReference>> arguments,
    int width)
    implements Supplier<Backlog>, Serializable {

  static Shape of(List<Expression> columns, List<Attribute> input) {
    Shape shape = new Shape(new ArrayList<>(), new ArrayList<>(), new ArrayList<>(), input.size());
    for (Expression column : columns) {
      if (column instanceof Attribute) {
        shape.kept.add(bound(column, input));
      } else {
        shape.sites.add(CallSite.of(column).orElseThrow());
        shape.arguments.add(
            CallSite.argumentsOf(column).stream().map(a -> bound(a, input)).toList());
      }
    }
    return shape;
  }

  private static BoundReference bound(Expression column, List<Attribute> input) {
    var id = ((Attribute) column).exprId();
    int at = input.stream().map(Attribute::exprId).toList().indexOf(id);
    return new BoundReference(at, column.dataType(), input.get(at).nullable());
  }

  /** The output, from a row of the input's columns and then the results. */
  List<BoundReference> output() {
    List<BoundReference> output = new ArrayList<>(kept);
    for (int site = 0; site < sites.size(); site++) {
      output.add(new BoundReference(width + site, sites.get(site).result, true));
    }
    return output;
  }

  DataType[] types() {
    return output().stream().map(Expression::dataType).toArray(DataType[]::new);
  }

  Expression argumentsAsStruct(int site) {
    return Calls.struct(arguments.get(site));
  }

  static UnsafeProjection projection(List<BoundReference> columns) {
    return Reflection.cast(
        Reflection.callStatic(UnsafeProjection.class, "create", Reflection.toScala(columns)));
  }

  @Override
  public Backlog get() {
    return new Backlog(sites, types());
  }
}
