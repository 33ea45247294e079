package io.twinudf.functions.ranking;

import io.twinudf.catalyst.Reflection;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.function.Function;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.function.FlatMapFunction;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.types.DataType;
import scala.reflect.ClassTag$;

/**
 * Each group's metrics on CPU Spark, in two steps with a shuffle between them, which
 * metrics/spark/blocks.py plans. Spark pays for each row that it shuffles and sorts, so the first
 * step packs a group's rows into blocks. The first column of every row is the group's id.
 */
public final class GroupMetrics {
  // On the heap, with the slack of arrays that grow.
  private static final int ROW_BYTES = 24, BLOCK_BYTES = 320;
  private static final int LARGEST_BLOCK = 1 << 13;

  private final ArrayList<Ranking> metrics = new ArrayList<>();

  /** A cutoff of 0 means the whole list. */
  public void addMetric(String name, String convention, long k) {
    metrics.add(new Ranking(name, Ranking.Convention.valueOf(convention), k));
  }

  /**
   * From rows of (id, weight, score, label) to rows of (id, weight, block). No metric may look past
   * the {@code cutoff}, unless that is 0.
   */
  public RDD<InternalRow> pack(RDD<InternalRow> rows, DataType id, int cutoff) {
    return mapPartitions(rows, partition -> new Packer(partition, id, cutoff));
  }

  /**
   * From blocks that are sorted by id to a row of (id, weight, too large, metrics...) for each
   * group. A group with more than {@code largest} rows left is never held, and gets no values.
   */
  public RDD<InternalRow> evaluate(RDD<InternalRow> blocks, DataType id, int largest) {
    List<Ranking> wanted = new ArrayList<>(metrics);
    return mapPartitions(blocks, partition -> new Merger(partition, id, wanted, largest));
  }

  private static RDD<InternalRow> mapPartitions(
      RDD<InternalRow> rows, FlatMapFunction<Iterator<InternalRow>, InternalRow> task) {
    return JavaRDD.fromRDD(rows, ClassTag$.MODULE$.apply(InternalRow.class))
        .mapPartitions(task)
        .rdd();
  }

  /** Gives a row's id in a form that compares by its bytes. The next call overwrites it. */
  private static Function<InternalRow, UnsafeRow> keys(DataType id) {
    Object types = new DataType[] {id};
    UnsafeProjection projection =
        (UnsafeProjection) Reflection.callStatic(UnsafeProjection.class, "create", types);
    return projection::apply;
  }

  /** Gathers rows by group until its share of the heap is full, and then gives up the blocks. */
  private static final class Packer implements Iterator<InternalRow> {
    private final Iterator<InternalRow> rows;
    private final DataType id;
    private final Function<InternalRow, UnsafeRow> keys;
    private final int cutoff;
    private final long budget;
    private Iterator<Block> ready = Collections.emptyIterator();

    Packer(Iterator<InternalRow> rows, DataType id, int cutoff) {
      this.rows = rows;
      this.cutoff = cutoff;
      this.id = id;
      keys = keys(id);
      Runtime jvm = Runtime.getRuntime();
      budget = Math.min(jvm.maxMemory() / 8 / jvm.availableProcessors(), 64 << 20);
    }

    @Override
    public boolean hasNext() {
      return ready.hasNext() || rows.hasNext();
    }

    @Override
    public InternalRow next() {
      if (!ready.hasNext()) {
        ready = gather().iterator();
      }
      Block block = ready.next();
      return new GenericInternalRow(
          new Object[] {block.id.get(0, id), block.weight, block.packed()});
    }

    private List<Block> gather() {
      List<Block> blocks = new ArrayList<>();
      BlockIndex open = new BlockIndex();
      long held = 0;
      while (held < budget && rows.hasNext()) {
        InternalRow row = rows.next();
        UnsafeRow key = keys.apply(row);
        Block block = open.get(key);
        if (block == null || block.size == LARGEST_BLOCK) {
          block = new Block(key.copy(), row.getDouble(1), cutoff);
          open.put(block);
          blocks.add(block);
          held += BLOCK_BYTES + key.getSizeInBytes() + Double.BYTES * cutoff;
        }
        block.addWeight(row.getDouble(1));
        held += block.add(row.getDouble(2), row.getDouble(3)) ? ROW_BYTES : 0;
      }
      return blocks;
    }
  }

  /** Joins the blocks of one group at a time, and evaluates it. */
  private static final class Merger implements Iterator<InternalRow> {
    private final Iterator<InternalRow> blocks;
    private final DataType id;
    private final Function<InternalRow, UnsafeRow> keys;
    private final List<Ranking> metrics;
    private final int largest;

    /** The first block of the next group, once it has been read. */
    private InternalRow pending;

    Merger(Iterator<InternalRow> blocks, DataType id, List<Ranking> metrics, int largest) {
      this.blocks = blocks;
      this.id = id;
      this.metrics = metrics;
      this.largest = largest;
      keys = keys(id);
    }

    @Override
    public boolean hasNext() {
      return pending != null || blocks.hasNext();
    }

    @Override
    public InternalRow next() {
      pending = pending == null ? blocks.next() : pending;
      UnsafeRow key = keys.apply(pending).copy();
      Block group = new Block(key, pending.getDouble(1), 0);
      boolean tooLarge = false;
      while (pending != null && key.equals(keys.apply(pending))) {
        ArrayData packed = pending.getArray(2);
        group.addWeight(pending.getDouble(1));
        tooLarge |= group.size + packed.numElements() / 2 > largest;
        if (!tooLarge) {
          group.addAll(packed);
        }
        pending = blocks.hasNext() ? blocks.next() : null;
      }
      Object[] values = new Object[3 + metrics.size()];
      values[0] = key.get(0, id);
      values[1] = group.weight;
      values[2] = tooLarge;
      for (int i = 0; i < metrics.size() && !tooLarge && !Double.isNaN(group.weight); i++) {
        values[3 + i] = group.evaluate(metrics.get(i));
      }
      return new GenericInternalRow(values);
    }
  }
}
