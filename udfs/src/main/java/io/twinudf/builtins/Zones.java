package io.twinudf.builtins;

import java.time.Instant;
import java.time.zone.ZoneOffsetTransition;
import java.time.zone.ZoneRules;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.catalyst.util.DateTimeUtils;

/** A time zone as this JVM knows it. */
final class Zones {
  /** The last rules repeat every 400 years, and this is past one whole cycle of them. */
  private static final Instant END = Instant.parse("2502-01-01T00:00:00Z");

  private Zones() {}

  /** Its first offset from UTC, and the instant and new offset of each change, all in seconds. */
  static Map<String, Object> described(String name) {
    ZoneRules rules = DateTimeUtils.getZoneId(name).getRules();
    Instant at = Instant.parse("0001-01-01T00:00:00Z");
    int first = rules.getOffset(at).getTotalSeconds();
    List<List<Long>> changes = new ArrayList<>();
    ZoneOffsetTransition change;
    while ((change = rules.nextTransition(at)) != null && change.getInstant().isBefore(END)) {
      at = change.getInstant();
      changes.add(List.of(at.getEpochSecond(), (long) change.getOffsetAfter().getTotalSeconds()));
    }
    return Map.of("first", first, "changes", changes);
  }
}
