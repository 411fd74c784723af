package dev.stemma.kernels.internal.cpu;

import dev.stemma.tensor.spi.MemoryPool;

/** The innermost loops, in one implementation. What takes a pool serves one thread. */
public interface Kernels {
  String description();

  /** The columns of the widest tile. */
  int tileColumns();

  VectorOps ops();

  VectorMath math(MemoryPool pool);

  ColumnSoftmax softmax(MemoryPool pool);

  Packing packing(MemoryPool pool);

  MicroKernel microKernel(MemoryPool pool);
}
