package dev.stemma.kernels.internal.cpu;

import static dev.stemma.kernels.internal.cpu.NativeMemory.FLOAT;

import dev.stemma.tensor.Tensor;

/** Comparing and choosing, an element at a time. */
final class Comparisons {
  private Comparisons() {}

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

  static void topK(WorkerPool workers, Tensor x, Tensor values, Tensor indices) {
    Matrix in = Matrix.of(x);
    int width = x.columns();
    int k = values.columns();
    float[] best = new float[x.rows() * k];
    int[] columns = new int[best.length];
    workers.split(
        x.rows(),
        4L * width,
        (_, from, to) -> {
          for (int row = from; row < to; row++) {
            shortList(in.row(row), width, best, columns, row * k, k);
          }
        });
    values.set(best);
    indices.setInts(columns);
  }

  /** Inserts into a sorted list. Once it is full, one comparison turns most elements away. */
  private static void shortList(long x, int width, float[] best, int[] columns, int first, int k) {
    float least = Float.NaN;
    for (int column = 0; column < width; column++) {
      float value = NativeMemory.get(x + column * FLOAT);
      if (value <= least) {
        continue;
      }
      int at = first + Math.min(column, k - 1);
      for (; at > first && rank(value) > rank(best[at - 1]); at--) {
        best[at] = best[at - 1];
        columns[at] = columns[at - 1];
      }
      best[at] = value;
      columns[at] = column;
      if (column >= k - 1) {
        least = rank(best[first + k - 1]);
        if (least == Float.POSITIVE_INFINITY) {
          return;
        }
      }
    }
  }

  private static float rank(float value) {
    return Float.isNaN(value) ? Float.POSITIVE_INFINITY : value;
  }

  private static boolean isBest(float value, float max) {
    return value == max || Float.isNaN(value);
  }
}
