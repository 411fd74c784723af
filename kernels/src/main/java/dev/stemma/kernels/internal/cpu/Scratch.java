package dev.stemma.kernels.internal.cpu;

import static dev.stemma.kernels.internal.cpu.NativeMemory.FLOAT;

import dev.stemma.tensor.spi.Memory;
import dev.stemma.tensor.spi.MemoryPool;
import org.jspecify.annotations.Nullable;

/** Working memory that grows to the largest size asked for, and is then reused. */
public final class Scratch {
  private final MemoryPool pool;
  private @Nullable Memory memory;
  private long address;
  private long capacity;

  public Scratch(MemoryPool pool) {
    this.pool = pool;
  }

  /** The address of room for so many elements. What an earlier call gave is no longer valid. */
  public long reserve(long elements) {
    long bytes = elements * FLOAT;
    if (memory == null || bytes > capacity) {
      Memory outgrown = memory;
      // On a huge page, a block fills the second-level cache evenly.
      long alignment = bytes < Pages.HUGE / 16 ? 1 : Pages.HUGE;
      long size = Math.ceilDiv(Math.max(1 << 16, bytes + bytes / 2), alignment) * alignment;
      memory = pool.allocate(size + alignment - 1);
      address = Math.ceilDiv(memory.address(), alignment) * alignment;
      capacity = size;
      if (outgrown != null) {
        pool.free(outgrown);
      }
    }
    return address;
  }
}
