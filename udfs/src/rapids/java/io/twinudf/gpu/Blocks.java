package io.twinudf.gpu;

import ai.rapids.cudf.DeviceMemoryBuffer;
import java.util.HashMap;
import java.util.Map;
import java.util.function.LongUnaryOperator;

/**
 * All the memory that one native call takes, so that whatever is thrown, the plugin finds it freed
 * when it retries.
 */
final class Blocks implements LongUnaryOperator, AutoCloseable {
  private final Map<Long, DeviceMemoryBuffer> byAddress = new HashMap<>();

  @Override
  public long applyAsLong(long bytes) {
    DeviceMemoryBuffer block = DeviceMemoryBuffer.allocate(bytes);
    byAddress.put(block.getAddress(), block);
    return block.getAddress();
  }

  DeviceMemoryBuffer borrow(long address) {
    return byAddress.get(address);
  }

  DeviceMemoryBuffer take(long address) {
    return byAddress.remove(address);
  }

  @Override
  public void close() {
    byAddress.values().forEach(DeviceMemoryBuffer::close);
  }
}
