package dev.stemma.tensor.spi;

import java.lang.foreign.MemorySegment;

/** One allocation on a device, aligned to 256 bytes. */
public interface Memory {
  /** The size. */
  long bytes();

  /** Where it begins in the device's address space. */
  long address();

  /** The bytes themselves, where the host can reach them. */
  default MemorySegment segment() {
    throw new UnsupportedOperationException("This tensor is not in host memory");
  }

  /** Gives it back to the system or the driver. */
  void free();
}
