package io.twinudf.groups;

import static java.util.stream.Collectors.toList;

import io.twinudf.compiled.Counts;
import io.twinudf.compiled.HandOver;
import io.twinudf.udf.CallSite;
import io.twinudf.udf.GroupSizes;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.types.StructType;

/**
 * One task of a {@link CompiledGroupsExec}. A call of a worker costs tens of milliseconds, so the
 * units that the twins hand over are {@link PendingRows}. Where they cannot be, Spark's own
 * operator takes a turn: it has that unit and those after it. Each turn is twice as long as the one
 * before, so a task makes few calls.
 */
final class GroupsTask implements Iterator<InternalRow> {
  private static final long ROWS_OF_THE_FIRST_TURN = 2000;

  /** A row's copy on the heap, and its values again in columns and in the twin. */
  private static final int COPIES = 3, BYTES_OF_AN_OBJECT = 64;

  /** A larger group streams to Python, so that the tasks together hold a tenth of the heap. */
  private static final long MOST_BYTES =
      Runtime.getRuntime().maxMemory() / 10 / Runtime.getRuntime().availableProcessors();

  private final Iterator<InternalRow> input;
  private final List<CallSite> sites;
  private final GroupEvaluator units;
  private final SparkOperator python;
  private final UnsafeProjection copier;

  /** Or null. */
  private final UnitVerifier verifier;

  private final List<InternalRow> unit = new ArrayList<>();
  private Iterator<InternalRow> ready = Collections.emptyIterator();
  private final boolean gathers;
  private long rowsOfATurn;

  /** Whether the unit, which may be only the start of a group, waits for Python's turn. */
  private boolean needsATurn;

  /** A row that has been read and not taken, or null, and whether it is the first of its unit. */
  private InternalRow ahead;

  private boolean startsAUnit;

  GroupsTask(
      Iterator<InternalRow> input,
      GroupPrograms twins,
      SparkOperator python,
      List<Attribute> columns,
      StructType output) {
    this.input = input;
    this.python = python;
    sites = twins.sites;
    units =
        twins.units.make(
            columns, sites.stream().map(site -> site.program.code().newRow()).collect(toList()));
    copier = UnsafeProjection.create(output);
    gathers = twins.handing == GroupPrograms.Handing.GATHERED;
    rowsOfATurn =
        twins.handing == GroupPrograms.Handing.THE_REST ? Long.MAX_VALUE : ROWS_OF_THE_FIRST_TURN;
    boolean verifies = sites.stream().allMatch(site -> site.verifies) && !units.varies();
    verifier = verifies ? new UnitVerifier(sites, python, output) : null;
  }

  @Override
  public boolean hasNext() {
    while (!ready.hasNext()) {
      if (!needsATurn && !readsAhead()) {
        if (verifier != null) {
          verifier.check();
        }
        return false;
      }
      ready = nextUnit();
    }
    return true;
  }

  @Override
  public InternalRow next() {
    hasNext();
    InternalRow row = ready.next();
    return row instanceof UnsafeRow ? row : copier.apply(row);
  }

  private boolean readsAhead() {
    if (ahead == null && input.hasNext()) {
      ahead = input.next();
      startsAUnit = units.startsAUnit == null || units.startsAUnit.test(ahead);
    }
    return ahead != null;
  }

  private InternalRow take() {
    InternalRow taken = ahead;
    ahead = null;
    return taken;
  }

  private Iterator<InternalRow> nextUnit() {
    List<InternalRow> rows = needsATurn ? null : evaluateNext();
    if (needsATurn) {
      needsATurn = false;
      return pythonsTurn(units.site, units.cause);
    }
    return rows == null || units.hasOddRows ? gathered(rows) : rows.iterator();
  }

  /** How often a twin runs for the unit, which is also how many rows it gives if it drops none. */
  private int calls() {
    return units.reduces() ? 1 : unit.size();
  }

  /** Reads a unit, and gives the twins' rows for it, or null. */
  private List<InternalRow> evaluateNext() {
    unit.clear();
    if (!(units.startsAUnit == null ? unit.add(take()) : readsAGroup())) {
      units.handOver(0, GroupEvaluator.TOO_LARGE);
      needsATurn = true;
      return null;
    }
    List<InternalRow> rows = units.evaluate(unit);
    if (rows == null || units.hasOddRows && !gathers) {
      needsATurn = !gathers || units.isABatch();
      return null;
    }
    for (CallSite site : sites) {
      site.program.counts.onCpu.add((long) calls());
    }
    if (verifier != null && !units.hasOddRows) {
      verifier.offer(unit, rows, calls());
    }
    return rows;
  }

  private PendingRows gathered(List<InternalRow> rows) {
    PendingRows stretch = new PendingRows(python);
    while (!needsATurn) {
      if (rows == null) {
        stretch.addHandedOver(unit, calls());
        IntStream.range(0, calls()).forEach(call -> countHandOver(units.site, units.cause));
      }
      for (int at = 0; rows != null && at < rows.size(); at++) {
        if (rows.get(at) == null) {
          stretch.addHandedOver(List.of(unit.get(at)), 1);
          sites.get(0).program.counts.handOver(units.causeAt(at));
        } else {
          stretch.addFinished(copier.apply(rows.get(at)));
        }
      }
      if (stretch.isFull() || !readsAhead()) {
        break;
      }
      rows = evaluateNext();
    }
    return stretch;
  }

  private void countHandOver(int oddSite, int cause) {
    for (int site = 0; site < sites.size(); site++) {
      Counts counts = sites.get(site).program.counts;
      counts.onCpu.add(1L);
      int own = cause == GroupEvaluator.TOO_LARGE ? counts.largeGroup() : cause;
      counts.handOver(site == oddSite ? own : HandOver.FOLLOWS);
    }
  }

  /** Whether all of it fits. */
  private boolean readsAGroup() {
    long bytes = 0;
    do {
      if (bytes > MOST_BYTES || unit.size() > GroupSizes.MANY_ROWS && units.reduces()) {
        return false;
      }
      UnsafeRow row = ((UnsafeRow) take()).copy();
      unit.add(row);
      bytes += (units.isABatch() ? 1 : COPIES) * row.getSizeInBytes() + BYTES_OF_AN_OBJECT;
    } while (readsAhead() && !startsAUnit);
    return true;
  }

  private Iterator<InternalRow> pythonsTurn(int oddSite, int cause) {
    long least = rowsOfATurn;
    rowsOfATurn = Math.max(least, 2 * least);
    Iterator<InternalRow> rows =
        new Iterator<>() {
          private long sent;
          private boolean follows;

          @Override
          public boolean hasNext() {
            return sent < unit.size() || readsAhead() && (!startsAUnit || sent < least);
          }

          @Override
          public InternalRow next() {
            boolean isNew = sent >= unit.size(), starts = isNew && startsAUnit;
            follows |= starts;
            if (sent == 0 || starts || !units.reduces()) {
              countHandOver(oddSite, follows ? HandOver.FOLLOWS : cause);
            }
            sent++;
            return isNew ? take() : unit.get((int) sent - 1);
          }
        };
    return python.run(rows, row -> row);
  }
}
