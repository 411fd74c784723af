package dev.stemma.kernels.internal.cpu;

import static dev.stemma.kernels.internal.cpu.NativeMemory.FLOAT;

import dev.stemma.tensor.Tensor;
import dev.stemma.tensor.spi.AdamStep;
import dev.stemma.tensor.spi.MemoryPool;
import org.jspecify.annotations.Nullable;

/** The gradient's norm, and AdamW in one pass over its four tensors. */
final class AdamWKernel {
  /** Squares are summed in groups of a fixed size, so the total is the same on any threads. */
  private static final int GROUP = 4_096;

  private final WorkerPool workers;
  private final Scratch partialSums;

  AdamWKernel(WorkerPool workers, MemoryPool pool) {
    this.workers = workers;
    this.partialSums = new Scratch(pool);
  }

  void addSquares(Tensor x, @Nullable Tensor rows, Tensor total) {
    Indices chosen = rows == null ? null : Indices.of(rows, x.rows());
    int length = rows == null ? GROUP : x.columns();
    long size = x.size();
    int groups = rows == null ? Math.toIntExact(Math.ceilDiv(size, GROUP)) : rows.columns();
    long elements = x.address();
    long sums = partialSums.reserve(groups);
    workers.split(
        groups,
        length,
        (worker, from, to) -> {
          for (int group = from; group < to; group++) {
            long first = (long) length * (chosen == null ? group : chosen.get(group));
            long run = elements + first * FLOAT;
            NativeMemory.set(
                sums + group * FLOAT,
                worker.ops.dot(run, run, (int) Math.min(length, size - first)));
          }
        });
    double sum = NativeMemory.get(total.address());
    for (int group = 0; group < groups; group++) {
      sum += NativeMemory.get(sums + group * FLOAT);
    }
    NativeMemory.set(total.address(), (float) sum);
  }

  void adamW(AdamStep step, AdamStep.State state, @Nullable Tensor rows, Tensor squaredNorm) {
    VectorMath.AdamUpdate update =
        new VectorMath.AdamUpdate(
            step.clipFactor(squaredNorm.item()),
            step.beta1(),
            step.beta2(),
            step.epsilon(),
            step.shrink(),
            step.stepSize(),
            step.secondCorrection());
    long w = state.weights().address();
    long g = state.gradients().address();
    long m = state.firstMoments().address();
    long v = state.secondMoments().address();
    Elementwise.Run run =
        (worker, at, n) -> worker.math.adamW(update, w + at, g + at, m + at, v + at, n);
    if (rows == null) {
      Elementwise.forRuns(workers, state.weights(), run);
      return;
    }
    Indices chosen = Indices.of(rows, state.weights().rows());
    int width = state.weights().columns();
    workers.split(
        rows.columns(),
        4L * width,
        (worker, from, to) -> {
          for (int i = from; i < to; i++) {
            run.on(worker, chosen.get(i) * FLOAT * width, width);
          }
        });
  }
}
