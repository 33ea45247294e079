package io.twinudf.udf;

import static java.util.stream.Collectors.toList;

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

/** What a {@link CompiledUdfExec} does to a row, by the places of the input's columns. */
final class RowLayout implements Supplier<Backlog>, Serializable {
  /** The columns that pass through, after which come the sites' results. */
  private final List<BoundReference> kept;

  private final List<CallSite> sites;

  /** For each site. */
  private final List<List<BoundReference>> arguments;

  private final int width;

  private RowLayout(
      List<BoundReference> kept,
      List<CallSite> sites,
      List<List<BoundReference>> arguments,
      int width) {
    this.kept = kept;
    this.sites = sites;
    this.arguments = arguments;
    this.width = width;
  }

  List<BoundReference> kept() {
    return kept;
  }

  List<CallSite> sites() {
    return sites;
  }

  List<List<BoundReference>> arguments() {
    return arguments;
  }

  int width() {
    return width;
  }

  static RowLayout of(List<Expression> columns, List<Attribute> input) {
    RowLayout shape =
        new RowLayout(new ArrayList<>(), new ArrayList<>(), new ArrayList<>(), input.size());
    for (Expression column : columns) {
      if (column instanceof Attribute) {
        shape.kept.add(bound(column, input));
      } else {
        shape.sites.add(CallSite.of(column).orElseThrow());
        shape.arguments.add(
            CallSite.argumentsOf(column).stream().map(a -> bound(a, input)).collect(toList()));
      }
    }
    return shape;
  }

  private static BoundReference bound(Expression column, List<Attribute> input) {
    var id = ((Attribute) column).exprId();
    int at = input.stream().map(Attribute::exprId).collect(toList()).indexOf(id);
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
