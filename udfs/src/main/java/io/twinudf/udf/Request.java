package io.twinudf.udf;

import static java.util.stream.Collectors.toList;

import io.twinudf.catalyst.Errors;
import io.twinudf.catalyst.Reflection;
import io.twinudf.report.Ledger;
import io.twinudf.service.Message;
import io.twinudf.service.Python;
import io.twinudf.service.Service;
import io.twinudf.service.Services;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.apache.spark.SparkContext;
import org.apache.spark.SparkEnv;
import org.apache.spark.api.python.PythonBroadcast;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.sql.SparkSession;
import org.slf4j.LoggerFactory;

/**
 * The questions of one query. The thread that plans it waits while Python answers them, and
 * meanwhile loads the programs that are ready and runs the jobs that Python asks for.
 */
public final class Request {
  /** One thing to compile. */
  public interface Item {
    String name();

    /** Who has the rows that its program hands over. */
    String fallback();

    /** The one that is to compile it. */
    Python python();

    /** As service/questions.py reads it. Any pickles are added to the message's {@code parts}. */
    Map<String, Object> described(List<byte[]> parts);

    boolean isAnswered();

    void answer(Verdict verdict);

    /** The compiler has not answered. */
    void fail(String cause, String fix);
  }

  private final SparkSession session;
  private final List<? extends Item> questions;
  private final BlockingQueue<Runnable> forThePlanner = new LinkedBlockingQueue<>();
  private final CompletableFuture<Void> abandoned = new CompletableFuture<>();
  private boolean isFinished;

  public Request(SparkSession session, List<? extends Item> questions) {
    this.session = session;
    this.questions = questions;
  }

  /** Each question then has a verdict. */
  public void ask() {
    Python python = questions.get(0).python();
    Service service = Services.of(Ledger.of(session).identity, python);
    Message request = message();
    service.hold(compiler -> converse(compiler, request));
    try {
      while (!isFinished && !(service.hasEnded() && forThePlanner.isEmpty())) {
        Runnable work = forThePlanner.poll(50, TimeUnit.MILLISECONDS);
        if (work != null) {
          work.run();
        }
      }
    } catch (InterruptedException e) {
      throw Reflection.rethrow(e);
    } finally {
      abandoned.complete(null);
    }
    List<Item> unanswered = questions.stream().filter(one -> !one.isAnswered()).collect(toList());
    if (!unanswered.isEmpty()) {
      String cause =
          String.format(
              "twinudf's compiler did not answer in %s: %s.",
              python.executable(), service.whyEnded());
      String fix =
          "If that Python lacks twinudf, install it there, or name another in "
              + Python.SETTING
              + ".";
      // That Python cannot print the report either.
      LoggerFactory.getLogger(Request.class)
          .warn("Functions are left to {}. {} {}", unanswered.get(0).fallback(), cause, fix);
      unanswered.forEach(one -> one.fail(cause, fix));
    }
  }

  private Message message() {
    SparkContext context = session.sparkContext();
    List<byte[]> parts = new ArrayList<>();
    return Message.of(
        Map.of(
            "questions",
                questions.stream().map(question -> question.described(parts)).collect(toList()),
            "spark", session.version(),
            "java", Runtime.version().feature(),
            "isLocal", context.isLocal(),
            "isEncrypted", SparkEnv.get().serializerManager().encryptionEnabled(),
            "cacheDir", context.conf().get("spark.twinudf.cacheDir", "")),
        parts);
  }

  private void converse(Service python, Message request) throws IOException {
    python.send(request);
    while (true) {
      Message message = python.receive();
      Item question = questions.get(message.header().path("question").asInt());
      switch (message.header().get("kind").asText()) {
        case "progress":
          break;
        case "probe":
          python.send(inWorker((Question) question, message.parts().get(0)));
          break;
        case "broadcast":
          python.send(
              contentOf(((Question) question).broadcast(message.header().get("id").asLong())));
          break;
        case "answer":
          Answer answer = Message.JSON.treeToValue(message.header().get("answer"), Answer.class);
          forThePlanner.add(
              () ->
                  question.answer(
                      answer.verdict(session.sparkContext(), question, message.parts())));
          break;
        default:
          forThePlanner.add(() -> finish(message.header().get("error").asText()));
          return;
      }
    }
  }

  /** Runs a pickled UDF as a job of the query's own thread. The reply is empty if it failed. */
  private Message inWorker(Question like, byte[] command) {
    CompletableFuture<byte[]> found = new CompletableFuture<>();
    forThePlanner.add(() -> found.complete(Probe.run(session, like.chain, command)));
    CompletableFuture.anyOf(found, abandoned).join();
    byte[] bytes = found.getNow(null);
    return Message.of(Map.of(), bytes == null ? List.of() : List.of(bytes));
  }

  /** Its file's path, or its bytes if that file is encrypted, or nothing if it is gone. */
  private static Message contentOf(Broadcast<?> broadcast) {
    var serializers = SparkEnv.get().serializerManager();
    try {
      String path = ((PythonBroadcast) broadcast.value()).path();
      if (!serializers.encryptionEnabled()) {
        return Message.of(Map.of("path", path), List.of());
      }
      try (InputStream plain = serializers.wrapForEncryption(new FileInputStream(path))) {
        return Message.of(Map.of(), List.of(plain.readAllBytes()));
      }
    } catch (Exception e) {
      return Message.of(Map.of(), List.of());
    }
  }

  /**
   * @param error a warning that the user's filters have made an error, or empty
   */
  private void finish(String error) {
    isFinished = true;
    if (!error.isEmpty()) {
      throw Errors.notCompiled(error);
    }
  }
}
