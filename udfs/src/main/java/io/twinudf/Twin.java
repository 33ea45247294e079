package io.twinudf;

import java.io.Serializable;
import java.util.List;
import java.util.Locale;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.apache.spark.sql.types.DataType;

/**
 * A function's row logic, on Spark's internal values, and the name of its kernel. It never sees a
 * null argument. Spark compares expressions by equality, so most implementations extend {@link
 * Value}.
 */
public interface Twin extends Serializable {
  /** The name in native/functions/kernels.hpp: by default the class's, in snake case. */
  default String kernel() {
    return getClass().getSimpleName().replaceAll("(?<=.)[A-Z]", "_$0").toLowerCase(Locale.ROOT);
  }

  /** What the kernel must know of this JVM. It follows the function's own options. */
  default long[] kernelOptions() {
    return new long[0];
  }

  /** This function for the given argument types, which match one of its signatures. */
  default Twin forTypes(List<DataType> types) {
    return this;
  }

  /** This function with the values of all its options, as {@link Option} has encoded them. */
  default Twin withOptions(List<Long> values) {
    return this;
  }

  Object evaluate(Object[] arguments);

  /** A function to INT whose kernel gives {@link #LEFT} for rare rows, which the CPU works out. */
  interface Partial extends Twin {
    int LEFT = Integer.MIN_VALUE;
  }

  /** A function of one argument. */
  interface Unary<A, R> extends Twin, Function<A, R> {
    @Override
    @SuppressWarnings("unchecked")
    default Object evaluate(Object[] arguments) {
      return apply((A) arguments[0]);
    }
  }

  /** A function of two arguments. */
  interface Binary<A, B, R> extends Twin, BiFunction<A, B, R> {
    @Override
    @SuppressWarnings("unchecked")
    default Object evaluate(Object[] arguments) {
      return apply((A) arguments[0], (B) arguments[1]);
    }
  }
}
