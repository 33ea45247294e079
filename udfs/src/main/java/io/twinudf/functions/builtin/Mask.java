package io.twinudf.functions.builtin;

import io.twinudf.Twin;
import io.twinudf.functions.text.Unicode;
import java.util.List;
import org.apache.spark.unsafe.types.UTF8String;

/** The covers are those of upper case, lower case, digits and the rest, or -1 for none. */
public record Mask(List<Long> covers) implements Twin.Unary<UTF8String, UTF8String> {
  public Mask() {
    this(List.of());
  }

  @Override
  public Twin withOptions(List<Long> values) {
    return new Mask(values);
  }

  @Override
  public long[] kernelOptions() {
    return Unicode.Classes.TABLE;
  }

  @Override
  public UTF8String apply(UTF8String text) {
    char[] units = text.toString().toCharArray();
    for (int i = 0; i < units.length; i++) {
      int kind =
          switch (Character.getType(units[i])) {
            case Character.UPPERCASE_LETTER -> 0;
            case Character.LOWERCASE_LETTER -> 1;
            case Character.DECIMAL_DIGIT_NUMBER -> 2;
            default -> 3;
          };
      long cover = covers.get(kind);
      units[i] = cover < 0 ? units[i] : (char) cover;
    }
    return UTF8String.fromString(new String(units));
  }
}
