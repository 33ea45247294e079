package io.twinudf.compiled;

import java.io.Serializable;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.function.Function;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructType;

/**
 * A compiled UDF in a plan: a function of a row of its arguments. Its code is broadcast, so an
 * executor receives and loads it once however many tasks it runs.
 */
public final class Program implements Function<InternalRow, Object>, Serializable {
  private static final long serialVersionUID = 1;
  private static final Map<byte[][], Code> LOADED = new WeakHashMap<>();

  public final String name;
  public final StructType arguments;
  public final DataType result;
  public final boolean deterministic;

  /** Why it has no GPU twin, or empty. */
  public final String noKernel;

  private final Broadcast<byte[][]> parts;
  private transient Code code;
  private transient Row row;

  public Program(
      String name,
      StructType arguments,
      DataType result,
      boolean deterministic,
      String noKernel,
      Broadcast<byte[][]> parts) {
    this.name = name;
    this.arguments = arguments;
    this.result = result;
    this.deterministic = deterministic;
    this.noKernel = noKernel;
    this.parts = parts;
  }

  public Code code() {
    if (code == null) {
      byte[][] value = parts.value();
      synchronized (LOADED) {
        code = LOADED.computeIfAbsent(value, Code::new);
      }
    }
    return code;
  }

  @Override
  public Object apply(InternalRow arguments) {
    Row mine = row; // each task has its own Program, but the driver's threads may share one
    if (mine == null || mine.owner != Thread.currentThread()) {
      row = mine = code().newRow();
    }
    return mine.evaluate(arguments);
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof Program that && that.parts.id() == parts.id();
  }

  @Override
  public int hashCode() {
    return Long.hashCode(parts.id());
  }

  @Override
  public String toString() {
    return "compiled " + name;
  }
}
