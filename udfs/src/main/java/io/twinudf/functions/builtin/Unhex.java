package io.twinudf.functions.builtin;

import io.twinudf.Twin;
import io.twinudf.functions.text.Utf8;
import java.util.HexFormat;
import org.apache.spark.unsafe.types.UTF8String;

/** Null unless every character is a hexadecimal digit. */
public record Unhex() implements Twin.Unary<UTF8String, byte[]> {
  @Override
  public byte[] apply(UTF8String text) {
    int size = text.numBytes();
    byte[] bytes = new byte[(size + 1) >>> 1];
    for (int i = 0; i < size; i++) {
      int digit = Utf8.byteAt(text, i), at = (i + size % 2) >>> 1;
      if (!HexFormat.isHexDigit(digit)) {
        return null;
      }
      bytes[at] = (byte) (bytes[at] << 4 | HexFormat.fromHexDigit(digit));
    }
    return bytes;
  }
}
