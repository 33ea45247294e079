package io.twinudf.report;

import com.fasterxml.jackson.annotation.JsonProperty;
import io.twinudf.Value;

/** What keeps a UDF, or some of its rows, in Python. Both parts are whole sentences. */
public final class Obstacle extends Value {
  public static final Obstacle TOO_SMALL =
      new Obstacle(
          "Its queries are too small for compiling to pay.",
          "To compile it all the same, set spark.twinudf.minInputBytes=0.");

  private final String cause, fix;

  public Obstacle(@JsonProperty("cause") String cause, @JsonProperty("fix") String fix) {
    this.cause = cause;
    this.fix = fix;
  }

  public String cause() {
    return cause;
  }

  public String fix() {
    return fix;
  }
}
