package io.twinudf.udf;

import java.util.Objects;
import java.util.stream.IntStream;
import org.apache.spark.api.python.PythonException;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.SpecializedGetters;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.catalyst.util.MapData;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.types.UserDefinedType;
import scala.Option;

/** Whether a twin's answer is Python's, and the error if it is not. */
public final class ResultComparison {
  /** For the last bits of transcendental functions, which later arithmetic may magnify. */
  private static final double OF_DOUBLES = 1e-9, OF_FLOATS = 1e-6;

  private ResultComparison() {}

  /** Runs a comparison. Python may not fail on what the twin has finished. */
  public static void inPython(String udf, Runnable comparison) {
    try {
      comparison.run();
    } catch (Exception e) {
      if (e instanceof PythonException) {
        throw difference(udf, "Python fails on a row that it finishes: " + e.getMessage());
      }
      throw e;
    }
  }

  public static IllegalStateException difference(String udf, String how) {
    String text =
        "twinudf: the compiled %s differs from Python. %s Please report it, and name the UDF in %s.";
    return new IllegalStateException(String.format(text, udf, how, Options.EXCLUDE));
  }

  static Object at(SpecializedGetters holder, int at, DataType type) {
    return holder.isNullAt(at) ? null : holder.get(at, type);
  }

  public static boolean holds(Object a, Object b, DataType type) {
    if (a == null || b == null) {
      return a == b;
    }
    if (type instanceof UserDefinedType<?>) {
      return holds(a, b, ((UserDefinedType<?>) type).sqlType());
    }
    if (type instanceof StructType) {
      StructType struct = (StructType) type;
      return IntStream.range(0, struct.size())
          .allMatch(i -> holds((InternalRow) a, (InternalRow) b, i, struct.fields()[i].dataType()));
    }
    if (type instanceof ArrayType) {
      return itemsAgree((ArrayData) a, (ArrayData) b, ((ArrayType) type).elementType());
    }
    if (type instanceof MapType) {
      MapType map = (MapType) type;
      return itemsAgree(((MapData) a).keyArray(), ((MapData) b).keyArray(), map.keyType())
          && itemsAgree(((MapData) a).valueArray(), ((MapData) b).valueArray(), map.valueType());
    }
    if (!a.equals(b) && (a instanceof Double || a instanceof Float)) {
      double x = ((Number) a).doubleValue(), y = ((Number) b).doubleValue();
      double share = a instanceof Float ? OF_FLOATS : OF_DOUBLES;
      return Math.abs(x - y) < share * Math.min(Math.abs(x), Math.abs(y));
    }
    return Objects.deepEquals(a, b);
  }

  private static boolean itemsAgree(ArrayData a, ArrayData b, DataType type) {
    return a.numElements() == b.numElements()
        && IntStream.range(0, a.numElements()).allMatch(i -> holds(a, b, i, type));
  }

  private static boolean holds(SpecializedGetters a, SpecializedGetters b, int at, DataType type) {
    return holds(at(a, at, type), at(b, at, type), type);
  }

  public static String shown(Object value, DataType type) {
    Cast text = new Cast(new Literal(value, type), DataTypes.StringType, Option.apply("UTC"));
    return String.format("%.300s", text.eval(null));
  }
}
