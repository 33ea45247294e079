package io.twinudf.groups;

import static java.util.stream.Collectors.joining;

import io.twinudf.udf.CallSite;
import io.twinudf.udf.ResultComparison;
import io.twinudf.udf.Verifier;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.types.StructType;

/** Runs a sample of the units that twins have finished in Python too, as {@link Verifier} does. */
final class UnitVerifier {
  private static final int MOST_BYTES = 16 << 20;

  private final List<CallSite> sites;
  private final SparkOperator python;
  private final StructType type;
  private final UnsafeProjection copier;
  private final List<InternalRow> given = new ArrayList<>(), found = new ArrayList<>();
  private long offered, calls, bytes;

  UnitVerifier(List<CallSite> sites, SparkOperator python, StructType output) {
    this.sites = sites;
    this.python = python;
    type = output;
    copier = UnsafeProjection.create(output);
  }

  /** It checks the first unit at once, since a limit may end the task at any time. */
  void offer(List<InternalRow> unit, List<InternalRow> rows, int callsOfATwin) {
    boolean isFirst = offered == 0, isSampled = Verifier.samples(offered);
    offered += callsOfATwin;
    if (!isSampled) {
      return;
    }
    for (InternalRow row : unit) {
      given.add(row.copy());
      bytes += ((UnsafeRow) row).getSizeInBytes();
    }
    rows.forEach(row -> found.add(copier.apply(row).copy()));
    calls += callsOfATwin;
    if (isFirst || bytes > MOST_BYTES) {
      check();
    }
  }

  void check() {
    if (given.isEmpty()) {
      return;
    }
    String names = sites.stream().map(site -> site.name).collect(joining(" or "));
    ResultComparison.inPython(names, () -> compare(names));
    sites.forEach(site -> site.program.counts.verified.add(calls));
    given.clear();
    found.clear();
    calls = bytes = 0;
  }

  private void compare(String names) {
    Iterator<InternalRow> ours = found.iterator(),
        theirs = python.run(given.iterator(), row -> row);
    while (theirs.hasNext() || ours.hasNext()) {
      InternalRow one = ours.hasNext() ? ours.next() : null;
      InternalRow other = theirs.hasNext() ? theirs.next() : null;
      if (!ResultComparison.holds(one, other, type)) {
        String how = "It gives the row %s, and Python gives %s.";
        throw ResultComparison.difference(
            names,
            String.format(
                how, ResultComparison.shown(one, type), ResultComparison.shown(other, type)));
      }
    }
  }
}
