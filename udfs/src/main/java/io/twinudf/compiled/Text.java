package io.twinudf.compiled;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;

/** A view of bytes: a str, in UTF-8, or a bytes. */
public final class Text {
  static final VarHandle INTS =
      MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);
  static final VarHandle LONGS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

  final byte[] data;
  final int start;
  final int size;
  final boolean ascii;

  Text(byte[] data, int start, int size, boolean ascii) {
    this.data = data;
    this.start = start;
    this.size = size;
    this.ascii = ascii;
  }

  static Text of(byte[] data, int start, int size) {
    long seen = 0;
    int at = start;
    for (; at + 8 <= start + size; at += 8) {
      seen |= (long) LONGS.get(data, at);
    }
    for (; at < start + size; at++) {
      seen |= data[at];
    }
    return new Text(data, start, size, (seen & 0x8080808080808080L) == 0);
  }

  @Override
  public String toString() {
    return new String(data, start, size, StandardCharsets.UTF_8);
  }
}
