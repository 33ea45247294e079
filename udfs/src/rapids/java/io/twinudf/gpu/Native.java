package io.twinudf.gpu;

import ai.rapids.cudf.ColumnVector;
import com.nvidia.spark.rapids.jni.GpuSplitAndRetryOOM;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Properties;
import java.util.function.LongUnaryOperator;

/** The native library, loaded on first use: a driver may have no CUDA. See twinudf.h. */
final class Native {
  /** A call that did not return TWIN_OK. */
  static final class Failure extends Exception {
    static final int ROW_FAILED = 2;
    static final int TOO_LARGE = 3;
    static final int OUT_OF_MEMORY = 4;

    final int status;
    final long row;

    Failure(int status, long row, String message) {
      super(message);
      this.status = status;
      this.row = row;
    }

    /** As the plugin understands it. */
    RuntimeException translated(String function, int rows) {
      String message = function + ": " + getMessage() + ".";
      if (status == OUT_OF_MEMORY) {
        throw new OutOfMemoryError(message);
      }
      if (status != TOO_LARGE) {
        return new IllegalStateException(message);
      }
      message += rows == 1 ? "" : " Lower spark.rapids.sql.batchSizeBytes.";
      return rows > 1 && pluginSplitsBatches()
          ? new GpuSplitAndRetryOOM(message)
          : new IllegalArgumentException(message);
    }
  }

  private static final String LIBRARY =
      "/io/twinudf/gpu/" + System.getProperty("os.arch") + "/libtwinudf.so";

  /** Why the GPU cannot be used, or null. */
  private static final IllegalStateException UNUSABLE = load();

  private Native() {}

  /** Throws, each time, if the library did not load or cannot reach a GPU. */
  static void require() {
    if (UNUSABLE != null) {
      throw new IllegalStateException(
          obstacle() + " To run on the CPU, set spark.rapids.sql.enabled=false.",
          UNUSABLE.getCause());
    }
  }

  /** The cause and the fix if the library did not load or cannot reach a GPU, or else null. */
  static String obstacle() {
    return UNUSABLE == null ? null : UNUSABLE.getMessage();
  }

  /**
   * Runs a kernel.
   *
   * @param columns as {@link NativeColumns} describes them
   * @param allocator from a size to the address of that much device memory
   * @return the result, in the same form
   */
  static native long[] call(
      String kernel,
      long rows,
      long[] columns,
      long[] options,
      LongUnaryOperator allocator,
      long stream)
      throws Failure;

  /** Puts a compiled UDF on the GPU, from {@code cubin} if there is one and it fits the chip. */
  static native long load(ByteBuffer ptx, ByteBuffer cubin, ByteBuffer constants) throws Failure;

  static native void unload(long loaded);

  /**
   * Runs a compiled UDF. It fills in {@code outputs}, which has the types of its result.
   *
   * @return the address of twin_run's causes
   */
  static native long run(
      long loaded,
      long rows,
      long[] inputs,
      long[] outputs,
      LongUnaryOperator allocator,
      long stream)
      throws Failure;

  private static native void checkGpu() throws Failure;

  /** An older plugin, asked to split, fails the task with a message of its own. */
  private static boolean pluginSplitsBatches() {
    Properties plugin = new Properties();
    try (InputStream file =
        ColumnVector.class.getResourceAsStream("/rapids4spark-version-info.properties")) {
      if (file != null) {
        plugin.load(file);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return plugin.getProperty("version", "").compareTo("26.08") >= 0;
  }

  private static IllegalStateException load() {
    try (InputStream library = Native.class.getResourceAsStream(LIBRARY)) {
      if (library == null) {
        return unusable(
            "its jar has no " + LIBRARY + ". Install the wheel for this kind of machine.", null);
      }
      // A JVM loads a file into one class loader only, and each session may have its own.
      Path copy = Files.createTempFile("libtwinudf", ".so");
      try {
        Files.copy(library, copy, StandardCopyOption.REPLACE_EXISTING);
        System.load(copy.toAbsolutePath().toString());
      } finally {
        Files.delete(copy);
      }
      checkGpu();
      return null;
    } catch (Failure e) {
      return unusable(e.getMessage(), null);
    } catch (IOException | UnsatisfiedLinkError e) {
      return unusable(
          String.format(
                  "its native library did not load (%s). Point java.io.tmpdir at a writable folder that is",
                  e.getMessage())
              + " not mounted noexec; if the cause names GLIBC, install the wheel that scripts/release.sh builds.",
          e);
    }
  }

  private static IllegalStateException unusable(String causeAndFix, Throwable cause) {
    return new IllegalStateException("twinudf cannot use the GPU: " + causeAndFix, cause);
  }
}
