package dev.stemma.kernels.internal.cpu;

import static dev.stemma.kernels.internal.cpu.NativeFunction.bits;
import static dev.stemma.kernels.internal.cpu.NativeMemory.FLOAT;

import dev.stemma.kernels.internal.cpu.loop.Loop;
import dev.stemma.kernels.internal.cpu.loop.Routine;
import dev.stemma.tensor.Expression;
import dev.stemma.tensor.Tensor;
import dev.stemma.tensor.spi.AdamStep;
import org.jspecify.annotations.Nullable;

/** The gradient's norm, and AdamW in one pass over its four tensors. */
final class AdamWKernel {
  /** Squares are summed in groups of a fixed size, so the total is the same on any threads. */
  private static final int GROUP = 4_096;

  /** A moment that has decayed below this becomes zero before it becomes slow and subnormal. */
  private static final float NEGLIGIBLE = 1e-32f;

  private static final Loops.Description UPDATE = AdamWKernel::update;

  private final WorkerPool workers;
  private final Loops loops;

  AdamWKernel(WorkerPool workers, Loops loops) {
    this.loops = loops;
    this.workers = workers;
  }

  void addSquares(Tensor x, @Nullable Tensor rows, Tensor total) {
    Indices chosen = rows == null ? null : Indices.of(rows, x.rows());
    int length = rows == null ? GROUP : x.columns();
    long size = x.size();
    int groups = rows == null ? Math.toIntExact(Math.ceilDiv(size, GROUP)) : rows.columns();
    long elements = x.address();

    long sums = workers.shared().reserve(groups);
    workers.split(
        groups,
        length,
        (worker, from, to) -> {
          for (int group = from; group < to; group++) {
            long first = (long) length * (chosen == null ? group : chosen.get(group));
            Matrix run = new Matrix(elements + first * FLOAT, 0, FLOAT);
            worker.ops.dots(
                run, run, 1, (int) Math.min(length, size - first), sums + group * FLOAT);
          }
        });
    double sum = NativeMemory.get(total.address());
    for (int group = 0; group < groups; group++) {
      sum += NativeMemory.get(sums + group * FLOAT);
    }
    NativeMemory.set(total.address(), (float) sum);
  }

  private static Loop update() {
    Loop f = Loop.ofRun("AdamW");
    Loop.Pointer w = f.pointer();
    Loop.Pointer g = f.pointer();
    Loop.Pointer m = f.pointer();
    Loop.Pointer v = f.pointer();
    Expression clip = f.scalar();
    Expression beta1 = f.scalar();
    Expression rest1 = f.scalar();
    Expression beta2 = f.scalar();
    Expression rest2 = f.scalar();
    Expression rate = f.scalar();
    Expression correction = f.scalar();
    Expression epsilon = f.scalar();
    Expression shrink = f.scalar();
    Expression gradient = g.load().mul(clip);
    Expression first = m.load().fma(beta1, gradient.mul(rest1));
    Expression second = v.load().fma(beta2, gradient.mul(rest2).mul(gradient));
    w.store(w.load().fma(shrink, first.mul(rate).div(second.sqrt().fma(correction, epsilon))));
    Expression zero = Expression.of(0);
    m.store(Expression.where(first.abs().lt(NEGLIGIBLE), zero, first));
    v.store(Expression.where(second.lt(NEGLIGIBLE), zero, second));
    g.store(zero);
    return f;
  }

  void adamW(AdamStep step, AdamStep.State state, @Nullable Tensor rows, Tensor squaredNorm) {
    Routine update = loops.get(UPDATE);
    long clip = bits(step.clipFactor(squaredNorm.item()));
    long rate = bits(-step.stepSize());
    long correction = bits(step.secondCorrection());
    long w = state.weights().address();
    long g = state.gradients().address();
    long m = state.firstMoments().address();
    long v = state.secondMoments().address();
    ElementKernels.Run run =
        (_, at, n) ->
            update.call(
                n,
                w + at,
                g + at,
                m + at,
                v + at,
                clip,
                bits(step.beta1()),
                bits(1 - step.beta1()),
                bits(step.beta2()),
                bits(1 - step.beta2()),
                rate,
                correction,
                bits(step.epsilon()),
                bits(step.shrink()),
                0,
                0);
    if (rows == null) {
      ElementKernels.forRuns(workers, state.weights(), run);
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
