package dev.stemma.kernels.internal.cpu;

import static dev.stemma.kernels.internal.cpu.ColumnSoftmax.LOWEST_LOG_PROBABILITY;
import static dev.stemma.kernels.internal.cpu.NativeFunction.bits;
import static dev.stemma.kernels.internal.cpu.NativeMemory.FLOAT;

import dev.stemma.kernels.internal.cpu.loop.Loop;
import dev.stemma.tensor.Expression;
import dev.stemma.tensor.Tensor;
import dev.stemma.tensor.internal.Series;
import dev.stemma.tensor.spi.Primitive;
import java.util.Objects;

/** The cross-entropy of a softmax, with its gradient. */
final class LossKernels {
  private static final Loops.Description POWERS = LossKernels::powers;

  private final WorkerPool workers;
  private final Loops loops;

  LossKernels(WorkerPool workers, Loops loops) {
    this.workers = workers;
    this.loops = loops;
  }

  /** y = exp(x - max), and returns the sum of that. */
  private static Loop powers() {
    Loop f = Loop.ofRun("softmax's powers");
    Expression power = Series.exp(f.input().sub(f.scalar()), LOWEST_LOG_PROBABILITY);
    return f.output(power).returning(Primitive.ADD, power);
  }

  void softmax(Tensor logits, Tensor targets, Tensor losses, Tensor dLogits) {
    Matrix in = Matrix.of(logits);
    Matrix gradient = Matrix.of(dLogits);
    long wanted = targets.address();
    long out = losses.address();
    int width = logits.columns();
    workers.split(
        logits.rows(),
        8L * width,
        (worker, from, to) -> {
          for (int row = from; row < to; row++) {
            int target = NativeMemory.getInt(wanted + (long) row * Integer.BYTES);
            if (target < 0) {
              worker.ops.fill(0, gradient.row(row), width);
            }
            NativeMemory.set(
                out + row * FLOAT,
                target < 0 ? 0 : softmaxRow(worker, in.row(row), target, gradient.row(row), width));
          }
        });
  }

  private float softmaxRow(Worker worker, long logits, int target, long gradient, int n) {
    long chosen = Objects.checkIndex(target, n) * FLOAT;
    float max = worker.ops.max(logits, n);
    float sum = VectorOps.real(loops.get(POWERS).call(n, logits, bits(max), gradient));
    worker.ops.scale(gradient, 1 / sum, gradient, n);
    NativeMemory.set(gradient + chosen, NativeMemory.get(gradient + chosen) - 1);
    return (float) StrictMath.log(sum) + (max - NativeMemory.get(logits + chosen));
  }
}
