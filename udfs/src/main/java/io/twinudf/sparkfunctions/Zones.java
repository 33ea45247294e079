package io.twinudf.sparkfunctions;

import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.time.zone.ZoneOffsetTransition;
import java.time.zone.ZoneRules;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.LongFunction;
import org.apache.spark.sql.catalyst.util.DateTimeUtils;

/** A time zone as this JVM knows it, which spark_functions/dates/zones.py reads. */
final class Zones {
  private static final Instant START = Instant.parse("0001-01-01T00:00:00Z");

  /** Before these years no zone changes, and after them each follows its last rules. */
  private static final long HISTORY_START = Instant.parse("1800-01-01T00:00:00Z").getEpochSecond(),
      HISTORY_END = Instant.parse("2100-01-01T00:00:00Z").getEpochSecond();

  /** The last rules repeat every 400 years, and this is past one whole cycle of them. */
  private static final Instant END = Instant.parse("2502-01-01T00:00:00Z");

  private static final long WEEK = Duration.ofDays(7).getSeconds();
  private static final List<String> NAME_PATTERNS = List.of("z", "zzzz", "v", "vvvv", "VV");

  private Zones() {}

  /**
   * Its periods: the first second, the offset in seconds, and "standard" or "daylight". With them
   * go its names in those two seasons, and the IDs of all zones. Empty if there is no such zone.
   */
  static Map<String, Object> described(String name) {
    ZoneId zone;
    try {
      zone = DateTimeUtils.getZoneId(name);
    } catch (DateTimeException unknown) {
      return Map.of();
    }
    ZoneRules rules = zone.getRules();
    List<List<Object>> periods = new ArrayList<>();
    Map<String, Map<String, String>> names = new TreeMap<>();
    for (long start : startsOfPeriods(rules)) {
      Instant at = Instant.ofEpochSecond(start);
      String season = rules.isDaylightSavings(at) ? "daylight" : "standard";
      periods.add(List.of(start, rules.getOffset(at).getTotalSeconds(), season));
      names.computeIfAbsent(season, absent -> namesAt(at, zone));
    }
    Set<String> ids = new TreeSet<>(ZoneId.getAvailableZoneIds());
    ids.addAll(ZoneId.SHORT_IDS.keySet());
    return new TreeMap<>(Map.of("periods", periods, "names", names, "ids", ids));
  }

  private static Set<Long> startsOfPeriods(ZoneRules rules) {
    Set<Long> starts = new TreeSet<>(Set.of(START.getEpochSecond()));
    ZoneOffsetTransition change = rules.nextTransition(START);
    while (change != null && change.getInstant().isBefore(END)) {
      starts.add(change.toEpochSecond());
      change = rules.nextTransition(change.getInstant());
    }
    // A change of standard time that moves no clock changes the name. The JVM lists no such change.
    LongFunction<Object> standard = at -> rules.getStandardOffset(Instant.ofEpochSecond(at));
    for (long at = HISTORY_START; at < HISTORY_END; at += WEEK) {
      if (!standard.apply(at).equals(standard.apply(at + WEEK))) {
        starts.add(firstChange(standard, at, at + WEEK));
      }
    }
    return starts;
  }

  private static long firstChange(LongFunction<Object> state, long before, long after) {
    while (after - before > 1) {
      long middle = before + (after - before) / 2;
      if (state.apply(middle).equals(state.apply(before))) {
        before = middle;
      } else {
        after = middle;
      }
    }
    return after;
  }

  private static Map<String, String> namesAt(Instant at, ZoneId zone) {
    Map<String, String> names = new TreeMap<>();
    for (String pattern : NAME_PATTERNS) {
      names.put(pattern, DateTimeFormatter.ofPattern(pattern, Locale.US).format(at.atZone(zone)));
    }
    return names;
  }
}
