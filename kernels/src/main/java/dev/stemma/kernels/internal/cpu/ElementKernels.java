package dev.stemma.kernels.internal.cpu;

import static dev.stemma.kernels.internal.cpu.NativeMemory.FLOAT;

import dev.stemma.tensor.Tensor;
import dev.stemma.tensor.spi.Dropout;

/** Dropout, and the walk over all the elements of a tensor. */
final class ElementKernels {
  /**
   * Tensors are shared out in blocks of this many elements, so that their size may pass an int's.
   */
  private static final int BLOCK = 2_048;

  private final WorkerPool workers;

  ElementKernels(WorkerPool workers) {
    this.workers = workers;
  }

  /** Work on n elements that begin {@code offset} bytes into each tensor. */
  interface Run {
    void on(Worker worker, long offset, int n);
  }

  /** Covers all the elements of a tensor with runs. */
  static void forRuns(WorkerPool workers, Tensor x, Run run) {
    long size = x.size();
    workers.split(
        Math.toIntExact(Math.ceilDiv(size, BLOCK)),
        BLOCK,
        (worker, from, to) -> {
          for (long first = (long) from * BLOCK; first < (long) to * BLOCK; first += BLOCK) {
            run.on(worker, first * FLOAT, (int) Math.min(BLOCK, size - first));
          }
        });
  }

  /** The dropout index of a row's first element. Without row indices, rows are so far apart. */
  static int dropoutIndex(Dropout dropout, int row, int step) {
    Tensor indices = dropout.rowIndices();
    return indices == null
        ? row * step
        : NativeMemory.getInt(indices.address() + (long) row * Integer.BYTES);
  }

  void dropout(Tensor x, Dropout dropout, Tensor y) {
    if (dropout.rowIndices() != null) {
      Matrix source = Matrix.of(x);
      Matrix target = Matrix.of(y);
      int width = x.columns();
      workers.split(
          x.rows(),
          width,
          (worker, from, to) -> {
            for (int row = from; row < to; row++) {
              int first = dropoutIndex(dropout, row, width);
              worker.ops.dropout(source.row(row), dropout, first, 1, target.row(row), width);
            }
          });
      return;
    }
    long in = x.address();
    long out = y.address();
    forRuns(
        workers,
        x,
        (worker, offset, n) ->
            worker.ops.dropout(in + offset, dropout, (int) (offset / FLOAT), 1, out + offset, n));
  }
}
