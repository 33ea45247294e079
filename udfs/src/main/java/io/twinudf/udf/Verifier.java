package io.twinudf.udf;

import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.types.DataType;

/**
 * Runs a sample of a twin's rows in Python too, and fails the task if an answer differs. A row that
 * a twin finishes has no side effects, so it may run again. A twin that reads the clock or draws
 * random numbers is not checked.
 */
public final class Verifier {
  /** A prime, so that it does not follow a period of the data. */
  private static final int STRIDE = 997;

  private static final int MOST_ROWS = 2000, MOST_BYTES = 16 << 20;

  private final CallSite site;
  private final UnsafeProjection ofArguments, ofResult;
  private final List<UnsafeRow> arguments = new ArrayList<>(), results = new ArrayList<>();
  private final boolean varies;
  private long offered, bytes;

  public Verifier(CallSite site) {
    this.site = site;
    varies = site.program.code().newRow().varies();
    ofArguments = UnsafeProjection.create(site.arguments);
    ofResult = UnsafeProjection.create(new DataType[] {site.result});
  }

  /** Of a task or a batch: all of its first rows, and a few of the rest. */
  public static boolean samples(long row) {
    return row < STRIDE || row % STRIDE == 0;
  }

  /** It checks the first row at once, since a limit may end the task at any time. */
  void offer(InternalRow row, Object result) {
    if (samples(offered++)) {
      add(row, result);
      if (offered == 1) {
        check();
      }
    }
  }

  public void add(InternalRow row, Object result) {
    if (varies) {
      return;
    }
    arguments.add(ofArguments.apply(row).copy());
    results.add(ofResult.apply(new GenericInternalRow(new Object[] {result})).copy());
    bytes += arguments.get(arguments.size() - 1).getSizeInBytes();
    bytes += results.get(results.size() - 1).getSizeInBytes();
    if (arguments.size() == MOST_ROWS || bytes > MOST_BYTES) {
      check();
    }
  }

  /** The rows that were added since it was last called. */
  public void check() {
    if (arguments.isEmpty()) {
      return;
    }
    ResultComparison.inPython(site.name, this::compare);
    site.program.counts.verified.add((long) arguments.size());
    arguments.clear();
    results.clear();
    bytes = 0;
  }

  private void compare() {
    int row = 0;
    for (var answers = site.python.answers(arguments.iterator()); answers.hasNext(); row++) {
      Object ours = ResultComparison.at(results.get(row), 0, site.result),
          python = ResultComparison.at(answers.next(), 0, site.result);
      if (!ResultComparison.holds(ours, python, site.result)) {
        throw ResultComparison.difference(
            site.name,
            String.format(
                "For the arguments %s it gives %s, and Python gives %s.",
                ResultComparison.shown(arguments.get(row), site.arguments),
                ResultComparison.shown(ours, site.result),
                ResultComparison.shown(python, site.result)));
      }
    }
  }
}
