package io.twinudf.udf;

import io.twinudf.catalyst.Calls;
import io.twinudf.catalyst.Reflection;
import io.twinudf.compiled.HandOver;
import java.io.Serializable;
import java.util.BitSet;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.MapInPandas;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.StructType;

/** For a call that runs {@link InBatches}: where Spark ends a batch, and which rows need theirs. */
public final class Batching implements Serializable {
  private static final long serialVersionUID = 1;

  /** The first of such a program's own causes: see compiler/batches/entry.py. */
  private static final int CAUSE = HandOver.FOLLOWS + 1;

  /** To Spark, this many bytes mean no limit. */
  static final long UNLIMITED = Integer.MAX_VALUE;

  final int mostRows;
  final long mostBytes;
  final int offsetBytes;

  /** Whether Spark sends the arguments as the fields of one struct. */
  final boolean isOfFrames;

  /** Whether a row that needs its batch may change the answers that the first way has given. */
  final boolean changesOtherRows;

  /** The function's, which are all of the program's but the last. */
  final StructType arguments;

  /** The places of those that Spark would not send, since they repeat an earlier one. */
  final BitSet repeated = new BitSet();

  private final boolean isForAnyCause;

  Batching(Planning planning, Planning.Call call) {
    SQLConf conf = SQLConf.get();
    int rows = conf.arrowMaxRecordsPerBatch();
    mostRows = rows > 0 ? rows : Integer.MAX_VALUE;
    boolean isOld = planning.session.version().startsWith("3.");
    mostBytes = isOld ? UNLIMITED : (Long) Reflection.call(conf, "arrowMaxBytesPerBatch");
    offsetBytes = conf.arrowUseLargeVarTypes() ? Long.BYTES : Integer.BYTES;
    isOfFrames = planning.operator.plan() instanceof MapInPandas;
    List<Expression> given = call.chain.arguments();
    arguments = Calls.typeOf(given);
    for (int at = 0; at < given.size() && !isOfFrames; at++) {
      repeated.set(at, Planning.indexOf(given.get(at), given.subList(0, at)) >= 0);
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
