package io.twinudf.udf;

import io.twinudf.compiled.HandOver;
import io.twinudf.compiled.Row;
import java.util.function.Function;
import java.util.function.ObjIntConsumer;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.util.LongAccumulator;

/** One task's use of a site's Java twin. */
final class Evaluator {
  private final Row twin;
  private final LongAccumulator rows;

  /** Or null. */
  private final Verifier verifier;

  /** Or null. It has the rows of {@link InBatches}' second way, which must not meet a NULL. */
  private final Verifier ofIntegers;

  /** Or null. */
  private final Batching batching;

  Evaluator(CallSite site) {
    twin = site.program.code().newRow();
    rows = site.program.counts.onCpu;
    verifier = site.verifies ? new Verifier(site) : null;
    batching = site.batching();
    ofIntegers = site.verifies && batching != null ? new Verifier(site) : null;
  }

  /** Spark's internal value of the result, or a {@link HandOver}. */
  Object evaluate(InternalRow arguments) {
    rows.add(1L);
    Object found = twin.evaluate(arguments);
    if (verifier != null && !(found instanceof HandOver)) {
      boolean hasNoFloats = ofIntegers != null && arguments.getBoolean(batching.flag);
      (hasNoFloats ? ofIntegers : verifier).offer(arguments, found);
    }
    return found;
  }

  /** The same, but a row that is handed over goes to {@code python}, and gives null. */
  Function<InternalRow, Object> asFunction(ObjIntConsumer<InternalRow> python) {
    if (verifier == null) {
      return twin.attach(rows, python);
    }
    return arguments -> {
      Object found = evaluate(arguments);
      if (!(found instanceof HandOver)) {
        return found;
      }
      python.accept(arguments, ((HandOver) found).cause);
      return null;
    };
  }

  /** There are no more rows. */
  void finish() {
    if (verifier != null) {
      verifier.check();
    }
    if (ofIntegers != null) {
      ofIntegers.check();
    }
  }
}
