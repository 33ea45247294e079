package io.twinudf.udf;

import io.twinudf.catalyst.Calls;
import io.twinudf.compiled.HandOver;
import java.io.Serializable;
import java.util.BitSet;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.MapInPandas;
import org.apache.spark.sql.types.StructType;

/** For a call that runs {@link InBatches}: where Spark ends a batch, and which rows need theirs. */
public final class Batching implements Serializable {
  private static final long serialVersionUID = 1;

  /** The first of such a program's own causes: see compiler/batches/entry.py. */
  private static final int CAUSE = HandOver.FOLLOWS + 1;

  final BatchLimits limits;

  /** Whether Spark sends the arguments as the fields of one struct. */
  public final boolean isOfFrames;

  /** Whether a row that needs its batch may change the answers that the first way has given. */
  final boolean changesOtherRows;

  /** Of a site's row: the function's arguments, the program's own, and then any {@link Ballast}. */
  final StructType columns;

  /** The place of the program's own argument. */
  final int flag;

  /** The places that Spark would not send: the flag, and any argument that repeats another. */
  final BitSet unsent = new BitSet();

  private final boolean isForAnyCause;

  Batching(Planning planning, Planning.Call call) {
    limits = new BatchLimits(planning.session);
    isOfFrames = planning.operator.plan() instanceof MapInPandas;
    List<Expression> all = call.inBatches();
    columns = Calls.typeOf(all);
    flag = call.chain.arguments().size();
    unsent.set(flag);
    for (int at = 0; at < flag && !isOfFrames; at++) {
      unsent.set(at, Planning.indexOf(all.get(at), all.subList(0, at)) >= 0);
    }
    changesOtherRows = call.verdict.has(Verdict.Trait.CHANGES_OTHER_ROWS);
    isForAnyCause = call.verdict.has(Verdict.Trait.HANDS_OVER_BATCHES);
  }

  /**
   * Whether the answer for a row that was handed over for this may depend on its batch.
   *
   * @param cause negative for a row that was finished
   */
  public boolean isNeededFor(int cause) {
    return isForAnyCause ? cause >= 0 : cause == CAUSE || cause == HandOver.WIDE_INTEGER;
  }
}
