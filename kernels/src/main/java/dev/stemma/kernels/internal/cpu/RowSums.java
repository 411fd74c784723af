package dev.stemma.kernels.internal.cpu;

import static dev.stemma.kernels.internal.cpu.NativeMemory.FLOAT;

import dev.stemma.tensor.Tensor;
import dev.stemma.tensor.spi.RowSegments;

/** Sums of rows. */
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
