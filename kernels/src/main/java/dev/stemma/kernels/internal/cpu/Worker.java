package dev.stemma.kernels.internal.cpu;

import dev.stemma.kernels.internal.cpu.loop.Routine;
import dev.stemma.tensor.spi.MemoryPool;

/** One thread's tools and working memory. */
final class Worker implements Packer.Splitter {
  final Loops loops;
  final VectorOps ops;
  final ColumnSoftmax softmax;
  final Packing packing;
  final MicroKernel microKernel;
  final Product product;

  /** For the task at hand. The tools above have their own. */
  final Scratch scratch;

  /** For rows between their rounding and their transposition. */
  final Scratch staging;

  /** For the left operand of a product that one task does alone. */
  final Scratch left;

  /** For a call that has many. */
  final long[] arguments = new long[Routine.ARGUMENTS];

  Worker(Kernels kernels, MemoryPool pool) {
    loops = kernels.loops();
    ops = loops.ops;
    softmax = loops.softmax;
    packing = kernels.packing(pool);
    microKernel = kernels.microKernel(pool);
    product = new Product(microKernel, pool.allocate(Product.SPARE_BYTES).address());
    staging = new Scratch(pool);
    left = new Scratch(pool);
    scratch = new Scratch(pool);
  }

  /** Does all the items itself. */
  @Override
  public void split(int items, long cellsEach, WorkerPool.Range range) {
    range.run(this, 0, items);
  }
}
