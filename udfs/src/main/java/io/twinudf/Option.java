package io.twinudf;

import io.twinudf.catalyst.Settings;
import java.io.Serializable;
import java.util.List;
import java.util.OptionalLong;
import org.apache.spark.unsafe.types.UTF8String;

/**
 * A constant that may follow a function's arguments in SQL, by the rules of catalogue/options.py.
 *
 * @param value the number that the twins take
 */
public record Option(String name, String wanted, Rule rule, long value) implements Serializable {

  /** What an option may be. */
  public sealed interface Rule extends Serializable {}

  /** A whole number. */
  public record Within(long least, long most) implements Rule {}

  /** One of some words. While its value is -1, it follows the boolean {@code setting}. */
  public record OneOf(List<String> choices, String setting) implements Rule {}

  /** A character, or -1 for NULL. For the others, NULL leaves the default. */
  public record OneCharacter() implements Rule {}

  Option with(long number) {
    return new Option(name, wanted, rule, number);
  }

  long current() {
    if (rule instanceof OneOf words && value < 0) {
      return Settings.isOn(words.setting) ? 0 : 1;
    }
    return value;
  }

  public boolean takes(Object given) {
    return encode(given).isPresent();
  }

  /** Empty if it is not allowed. */
  OptionalLong encode(Object given) {
    if (given == null) {
      return OptionalLong.of(rule instanceof OneCharacter ? -1 : value);
    }
    long number = -1;
    if (rule instanceof Within range) {
      boolean whole =
          given instanceof Integer
              || given instanceof Long
              || given instanceof Short
              || given instanceof Byte;
      number = whole ? ((Number) given).longValue() : -1;
      number = number >= range.least && number <= range.most ? number : -1;
    } else if (rule instanceof OneOf words) {
      number = words.choices.indexOf(given.toString());
    } else if (given instanceof UTF8String && given.toString().length() == 1) {
      number = given.toString().charAt(0);
    }
    return number < 0 ? OptionalLong.empty() : OptionalLong.of(number);
  }
}
