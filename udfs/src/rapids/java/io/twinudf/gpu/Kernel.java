package io.twinudf.gpu;

import io.twinudf.compiled.Code;
import java.lang.ref.Cleaner;
import java.lang.ref.Reference;
import java.nio.ByteBuffer;

/** A compiled UDF's kernel and constants on the GPU. They are unloaded when this is collected. */
final class Kernel {
  private static final Cleaner CLEANER = Cleaner.create();

  /** Native code reads large ones again for each batch. */
  private final ByteBuffer constants;

  private final long loaded;

  Kernel(Code code) throws Native.Failure {
    constants = direct(code.constants);
    long handle =
        Native.load(
            direct(code.ptx), code.cubin.length == 0 ? null : direct(code.cubin), constants);
    CLEANER.register(this, () -> Native.unload(handle));
    loaded = handle;
  }

  /** As {@link Native#run}. */
  long run(long rows, long[] inputs, long[] outputs, Blocks blocks, long stream)
      throws Native.Failure {
    try {
      return Native.run(loaded, rows, inputs, outputs, blocks, stream);
    } finally {
      Reference.reachabilityFence(this);
    }
  }

  private static ByteBuffer direct(byte[] bytes) {
    return ByteBuffer.allocateDirect(bytes.length + 1).put(bytes);
  }
}
