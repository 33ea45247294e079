package io.twinudf.catalyst;

import io.twinudf.Call;
import io.twinudf.functions.features.TableLookup;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructType;
import scala.runtime.AbstractFunction1;

/**
 * Gives a workflow's table a name in SQL, for as long as a query takes to resolve. Types come as
 * Spark's JSON, and packed columns in files, since py4j would carry them as text.
 */
public final class TableLookups {
  public TableLookup ids(
      JavaSparkContext context, String keyType, String keys, long first, long unseen)
      throws IOException {
    return new TableLookup.Ids(struct(keyType), broadcast(context, keys), first, unseen);
  }

  public TableLookup rows(
      JavaSparkContext context, String keyType, String keys, String valueType, String values)
      throws IOException {
    return new TableLookup.Rows(
        struct(keyType), broadcast(context, keys), struct(valueType), broadcast(context, values));
  }

  private static StructType struct(String json) {
    return (StructType) DataType.fromJson(json);
  }

  private static Broadcast<byte[]> broadcast(JavaSparkContext context, String file)
      throws IOException {
    return context.broadcast(Files.readAllBytes(Path.of(file)));
  }

  /** Only the CPU needs the rule, which under the plugin would also replace Spark's built-ins. */
  public void register(SparkSession session, String name, TableLookup lookup, boolean onCpu) {
    if (onCpu) {
      Installer.prepare(session);
    }
    Installer.register(session, name, new LookupBuilder(lookup));
  }

  public void drop(SparkSession session, String name) {
    session.sessionState().catalog().dropTempFunction(name, false);
  }

  /** It checks nothing, since only a workflow knows the name, and that casts the keys. */
  private static final class LookupBuilder extends AbstractFunction1<Object, Expression> {
    private final TableLookup lookup;

    LookupBuilder(TableLookup lookup) {
      this.lookup = lookup;
    }

    @Override
    public Expression apply(Object sequence) {
      List<Expression> key = Reflection.fromScala(sequence);
      List<DataType> types = List.of(key.get(0).dataType());
      Call call =
          new Call(lookup.kernel(), lookup, List.of(), types, lookup.resultType(), Map.of());
      return Udf.expression(call, key);
    }
  }
}
