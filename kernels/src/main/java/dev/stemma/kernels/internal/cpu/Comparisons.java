package dev.stemma.kernels.internal.cpu;

import static dev.stemma.kernels.internal.cpu.NativeMemory.FLOAT;

import dev.stemma.tensor.Tensor;
import dev.stemma.tensor.spi.Binary;

/** Comparing and choosing, an element at a time. */
final class Comparisons {
  private Comparisons() {}

  static void binary(Binary f, long a, long b, long y, int n) {
    for (long i = 0; i < n * FLOAT; i += FLOAT) {
      float left = NativeMemory.get(a + i);
      float right = NativeMemory.get(b + i);
      boolean holds =
          f == Binary.GREATER ? left > right : f == Binary.EQUAL ? left == right : right != 0;
      NativeMemory.set(y + i, !holds ? 0 : f == Binary.MASK ? left : 1);
    }
  }

  static void argmaxRows(WorkerPool workers, Tensor x, Tensor y) {
    Matrix in = Matrix.of(x);
    int width = x.columns();
    int[] columns = new int[x.rows()];
    workers.split(
        columns.length,
        2L * width,
        (worker, from, to) -> {
          for (int row = from; row < to; row++) {
            float max = worker.ops.max(in.row(row), width);
            while (columns[row] < width - 1
                && !isBest(NativeMemory.get(in.at(row, columns[row])), max)) {
              columns[row]++;
            }
          }
        });
    y.setInts(columns);
  }

  private static boolean isBest(float value, float max) {
    return value == max || Float.isNaN(value);
  }
}
