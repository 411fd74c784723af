package dev.stemma.kernels.internal.cpu;

import static dev.stemma.kernels.internal.cpu.ColumnSoftmax.LOWEST_LOG_PROBABILITY;
import static dev.stemma.kernels.internal.cpu.NativeFunction.bits;
import static dev.stemma.kernels.internal.cpu.NativeMemory.FLOAT;
import static dev.stemma.tensor.Expression.where;

import dev.stemma.kernels.internal.cpu.loop.Loop;
import dev.stemma.kernels.internal.cpu.loop.Routine;
import dev.stemma.tensor.Expression;
import dev.stemma.tensor.Tensor;
import dev.stemma.tensor.internal.Series;
import dev.stemma.tensor.spi.Primitive;
import java.util.Objects;

/** The two cross-entropies, each with its gradient. */
final class LossKernels {
  private static final Loops.Description POWERS = LossKernels::powers;
  private static final Loops.Description SIGMOID = LossKernels::sigmoid;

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

  /** The loss is max(x, 0) - x · target + log(1 + exp(-|x|)), which cannot overflow. */
  private static Loop sigmoid() {
    Loop f = Loop.ofRun("binary cross-entropy");
    Expression x = f.input();
    Expression target = f.input();
    Expression zero = Expression.of(0);
    Expression odds = Series.exp(x.abs().neg(), LOWEST_LOG_PROBABILITY); // Of the less likely.
    Expression probability = where(x.lt(0), odds, Expression.of(1)).div(odds.add(1));
    Expression loss = x.neg().fma(target, x.relu()).add(odds.log1p());
    return f.output(where(target.ge(0), probability.sub(target), zero))
        .returning(Primitive.ADD, where(target.ge(0), loss, zero));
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
    float sum = Float.intBitsToFloat((int) loops.get(POWERS).call(n, logits, bits(max), gradient));
    worker.ops.scale(gradient, 1 / sum, gradient, n);
    NativeMemory.set(gradient + chosen, NativeMemory.get(gradient + chosen) - 1);
    return (float) StrictMath.log(sum) + (max - NativeMemory.get(logits + chosen));
  }

  void sigmoid(Tensor logits, Tensor targets, Tensor losses, Tensor dLogits) {
    Matrix in = Matrix.of(logits);
    Matrix wanted = Matrix.of(targets);
    Matrix gradient = Matrix.of(dLogits);
    long out = losses.address();
    int width = logits.columns();
    Routine loop = loops.get(SIGMOID);
    workers.split(
        logits.rows(),
        8L * width,
        (_, from, to) -> {
          for (int row = from; row < to; row++) {
            long loss = loop.call(width, in.row(row), wanted.row(row), gradient.row(row));
            NativeMemory.setInt(out + row * FLOAT, (int) loss);
          }
        });
  }
}
