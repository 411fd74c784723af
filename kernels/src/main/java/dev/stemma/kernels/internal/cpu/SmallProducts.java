package dev.stemma.kernels.internal.cpu;

import static dev.stemma.kernels.internal.cpu.NativeMemory.FLOAT;

import dev.stemma.tensor.Tensor;

/** A batch of fp32 products that each fit the nearest caches. A thread takes whole matrices. */
final class SmallProducts {
  /** The most elements of the right operand: beyond them it pays to pack it. */
  private static final int LARGEST = 128 * 256;

  private SmallProducts() {}

  static boolean suit(Tensor right) {
    return (long) right.size(-2) * right.columns() <= LARGEST;
  }

  static void multiply(
      WorkerPool workers,
      Tensor a,
      boolean transposeA,
      Tensor b,
      boolean transposeB,
      Tensor c,
      boolean add) {
    int rows = c.size(-2);
    int columns = c.columns();
    int depth = transposeA ? a.size(-2) : a.columns();
    Matrix left = transposeA ? Matrix.of(a).transposed() : Matrix.of(a);
    long right = b.address();
    Matrix out = Matrix.of(c);
    workers.split(
        c.rows() / rows,
        (long) rows * columns * Math.ceilDiv(depth, Packing.GROUP),
        (worker, from, to) -> {
          long pitch = Packing.grouped(columns) * FLOAT;
          long panel = transposeB ? worker.scratch.reserve(depth * pitch / FLOAT) : 0;
          for (long i = from; i < to; i++) {
            long matrix = right + i * depth * columns * FLOAT;
            Product product =
                worker.product.of(
                    left.address() + i * rows * depth * FLOAT,
                    left.rowStride(),
                    left.columnStride(),
                    rows,
                    depth);
            if (transposeB) {
              worker.packing.transpose(matrix, depth * FLOAT, columns, depth, panel, pitch);
              product.timesPadded(panel, pitch, columns);
            } else {
              product.times(matrix, columns * FLOAT, columns);
            }
            product.into(out.address() + i * rows * out.rowStride(), out.rowStride(), add, 0);
          }
        });
  }
}
