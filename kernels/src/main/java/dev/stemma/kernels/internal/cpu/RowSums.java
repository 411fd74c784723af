package dev.stemma.kernels.internal.cpu;

import static dev.stemma.kernels.internal.cpu.NativeMemory.FLOAT;

import dev.stemma.tensor.Tensor;
import dev.stemma.tensor.spi.Reduction;
import dev.stemma.tensor.spi.RowSegments;

/** Sums along rows and of rows. */
final class RowSums {
  /** Threads share out columns in groups of a cache line. */
  private static final int LINE = 16;

  private final WorkerPool workers;

  RowSums(WorkerPool workers) {
    this.workers = workers;
  }

  /** Gives each thread its own columns, so that a sum over the rows keeps its order. */
  static void forColumns(WorkerPool workers, Tensor x, WorkerPool.Range range) {
    int width = x.columns();
    int lines = Math.ceilDiv(width, LINE);
    int parts = Math.clamp(x.size() / WorkerPool.GRAIN, 1, Math.min(lines, workers.size()));
    workers.run(
        parts,
        (worker, part) ->
            range.run(
                worker,
                WorkerPool.share(lines, part, parts) * LINE,
                Math.min(width, WorkerPool.share(lines, part + 1, parts) * LINE)));
  }

  void reduceRows(Reduction f, Tensor x, Tensor y) {
    Matrix in = Matrix.of(x);
    long out = y.address();
    int width = x.columns();
    workers.split(
        x.rows(),
        width,
        (worker, from, to) -> {
          for (int row = from; row < to; row++) {
            float result =
                switch (f) {
                  case SUM -> worker.ops.sum(in.row(row), width);
                  case MAX -> worker.ops.max(in.row(row), width);
                };
            NativeMemory.set(out + row * FLOAT, result);
          }
        });
  }

  void addColumnSums(Tensor x, Tensor y) {
    Matrix in = Matrix.of(x);
    long out = y.address();
    int rows = x.rows();
    forColumns(
        workers,
        x,
        (worker, from, to) -> {
          int n = to - from;
          long sums = worker.scratch.reserve(n);
          worker.ops.copy(out + from * FLOAT, sums, n);
          for (int row = 0; row < rows; row++) {
            worker.ops.add(sums, in.at(row, from), sums, n);
          }
          worker.ops.copy(sums, out + from * FLOAT, n);
        });
  }

  void segmentSum(Tensor source, RowSegments mix, Tensor target, boolean add) {
    Matrix in = Matrix.of(source);
    Matrix out = Matrix.of(target);
    Indices targets = Indices.of(mix.targets(), target.rows());
    Indices starts = Indices.of(mix.starts(), mix.sources().columns() + 1);
    Indices sources = Indices.of(mix.sources(), source.rows());
    long weights = mix.weights().address();
    int width = target.columns();
    workers.split(
        mix.groups(),
        2L * width,
        (worker, from, to) -> {
          for (int group = from; group < to; group++) {
            long row = out.row(targets.get(group));
            if (!add) {
              worker.ops.fill(0, row, width);
            }
            for (int entry = starts.get(group); entry < starts.get(group + 1); entry++) {
              worker.ops.addScaled(
                  row,
                  NativeMemory.get(weights + entry * FLOAT),
                  in.row(sources.get(entry)),
                  row,
                  width);
            }
          }
        });
  }
}
