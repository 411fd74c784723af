package dev.stemma.kernels.internal.cpu;

import static dev.stemma.kernels.internal.cpu.NativeMemory.FLOAT;

import dev.stemma.tensor.Tensor;
import dev.stemma.tensor.spi.RowSegments;

/** Sums of rows. */
final class RowSums {

  private final WorkerPool workers;

  RowSums(WorkerPool workers) {
    this.workers = workers;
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
