package dev.stemma.kernels.internal.cpu;

import dev.stemma.tensor.spi.MemoryPool;
import org.jspecify.annotations.Nullable;

/** The innermost loops, in one implementation. What takes a pool serves one thread. */
public interface Kernels {
  String description();

  /** The columns of the widest tile. */
  int tileColumns();

  /** The most steps that one pass of a product should cover. */
  default int deepestPass() {
    return 768;
  }

  Loops loops();

  Packing packing(MemoryPool pool);

  MicroKernel microKernel(MemoryPool pool);

  default @Nullable Bf16Kernels bf16() {
    return null;
  }

  default boolean isBf16Faster() {
    return false;
  }

  default @Nullable Int8Kernels int8() {
    return null;
  }
}
