package dev.stemma.kernels.internal.cpu;

import dev.stemma.tensor.spi.MemoryPool;

/** One thread's tools and working memory. */
final class Worker {
  final VectorOps ops;
  final VectorMath math;
  final ColumnSoftmax softmax;
  final Packing packing;
  final MicroKernel microKernel;
  final Product product;
  final Activations activations;

  /** For the task at hand. The tools above have their own. */
  final Scratch scratch;

  /** For rows between their rounding and their transposition. */
  final Scratch staging;

  Worker(Kernels kernels, MemoryPool pool) {
    ops = kernels.ops();
    math = kernels.math(pool);
    softmax = kernels.softmax(pool);
    packing = kernels.packing(pool);
    microKernel = kernels.microKernel(pool);
    product = new Product(microKernel, pool.allocate(Product.SPARE_BYTES).address());
    staging = new Scratch(pool);
    activations = new Activations(ops, math, pool);
    scratch = new Scratch(pool);
  }
}
