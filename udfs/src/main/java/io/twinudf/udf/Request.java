package io.twinudf.udf;

import io.twinudf.catalyst.Errors;
import io.twinudf.catalyst.Reflection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.apache.spark.SparkContext;
import org.apache.spark.sql.SparkSession;

/**
 * The questions of one operator. The thread that plans the query waits while Python, which has the
 * compiler, takes the request and answers them.
 */
public final class Request {
  private static final BlockingQueue<Request> WAITING = new LinkedBlockingQueue<>();

  private final SparkSession session;
  private final List<Question> questions;
  private final Map<String, String> settings;
  private final BlockingQueue<Runnable> forThePlanner = new LinkedBlockingQueue<>();
  private final CompletableFuture<Void> abandoned = new CompletableFuture<>();
  private boolean isFinished;

  Request(SparkSession session, List<Question> questions, Map<String, String> settings) {
    this.session = session;
    this.questions = questions;
    this.settings = settings;
  }

  /** Waits for one, or gives null once the context has stopped. */
  public static Request next(SparkContext context) throws InterruptedException {
    Request request = null;
    while (request == null && !context.isStopped()) {
      request = WAITING.poll(200, TimeUnit.MILLISECONDS);
    }
    return request;
  }

  void ask() {
    WAITING.add(this);
    try {
      while (!isFinished) {
        forThePlanner.take().run();
      }
    } catch (InterruptedException e) {
      throw Reflection.rethrow(e);
    } finally {
      WAITING.remove(this);
      abandoned.cancel(false);
    }
  }

  public List<Question> questions() {
    return questions;
  }

  /** All that the answers may depend on, besides the questions. */
  public Map<String, String> settings() {
    return settings;
  }

  /**
   * Runs a pickled UDF of no arguments as a job of the query's own thread.
   *
   * @return its bytes, or null if it failed
   */
  public byte[] inWorker(Question like, byte[] command) {
    CompletableFuture<byte[]> found = new CompletableFuture<>();
    forThePlanner.add(() -> found.complete(Probe.run(session, like.chain, command)));
    CompletableFuture.anyOf(found, abandoned).join();
    return found.join();
  }

  /**
   * @param error why the query must fail, or null
   */
  public void finish(String error) {
    forThePlanner.add(
        () -> {
          isFinished = true;
          if (error != null) {
            throw Errors.wrongArguments("twinudf.udf", error);
          }
        });
  }
}
