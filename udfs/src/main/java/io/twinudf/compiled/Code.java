package io.twinudf.compiled;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.UUID;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructType;
import org.codehaus.commons.compiler.CompileException;
import org.codehaus.janino.SimpleCompiler;

/** A compiled UDF's twins, loaded in this JVM. */
public final class Code {
  /** The GPU twin, where native code can read it. The id is the same only for the same PTX. */
  public record Kernel(ByteBuffer ptx, long id, ByteBuffer constants) {}

  private final Row prototype;
  private final Conversions.Reader[] readers;
  private final UnaryOperator<Object> writer;
  private final byte[] constants;
  private final byte[] ptx;
  private Kernel kernel;

  /**
   * @param parts the Java source, the constants, and the PTX, which may be empty
   * @throws IllegalArgumentException if the Java passes a limit of the JVM's
   */
  public Code(byte[][] parts, StructType arguments, DataType result) {
    constants = parts[1];
    ptx = parts[2];
    readers = Conversions.readers(arguments);
    writer = Conversions.writer(result);
    SimpleCompiler janino = new SimpleCompiler();
    janino.setParentClassLoader(Row.class.getClassLoader());
    Row.POOL.set(constants);
    try {
      janino.cook(new String(parts[0], StandardCharsets.UTF_8));
      prototype = (Row) janino.getClassLoader().loadClass("Udf").getConstructor().newInstance();
    } catch (CompileException | ReflectiveOperationException | LinkageError e) {
      throw new IllegalArgumentException(e.toString(), e);
    } finally {
      Row.POOL.remove();
    }
  }

  /** A row that fails is run again, to work out its message. */
  public Object evaluate(InternalRow arguments) {
    Row row = prototype.another();
    Object result = row.run(Conversions.read(readers, arguments));
    if (row.failed()) {
      row = prototype.another();
      row.explainAlways();
      row.run(Conversions.read(readers, arguments));
      throw new PythonError(row.report());
    }
    return writer.apply(result);
  }

  public synchronized Kernel kernel() {
    if (kernel == null) {
      long id = UUID.nameUUIDFromBytes(ptx).getLeastSignificantBits();
      kernel = new Kernel(direct(ptx), id, direct(constants));
    }
    return kernel;
  }

  private static ByteBuffer direct(byte[] bytes) {
    return ByteBuffer.allocateDirect(bytes.length + 1).put(bytes);
  }
}
