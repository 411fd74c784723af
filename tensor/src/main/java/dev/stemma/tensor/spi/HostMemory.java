package dev.stemma.tensor.spi;

import dev.stemma.tensor.OutOfDeviceMemoryException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/** Off-heap memory that any thread may use. */
record HostMemory(Arena arena, MemorySegment segment) implements Memory {
  static Memory allocate(long bytes) {
    Arena arena = Arena.ofShared();
    try {
      return new HostMemory(arena, arena.allocate(bytes, 256));
    } catch (OutOfMemoryError e) {
      arena.close();
      throw new OutOfDeviceMemoryException("No room for " + (bytes >> 20) + " MiB more");
    }
  }

  @Override
  public long bytes() {
    return segment.byteSize();
  }

  @Override
  public long address() {
    return segment.address();
  }

  @Override
  public void free() {
    arena.close();
  }
}
