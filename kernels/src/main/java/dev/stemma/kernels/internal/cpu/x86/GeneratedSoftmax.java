package dev.stemma.kernels.internal.cpu.x86;

import static dev.stemma.kernels.internal.cpu.NativeFunction.bits;
import static dev.stemma.kernels.internal.cpu.NativeMemory.FLOAT;

import dev.stemma.kernels.internal.cpu.ColumnSoftmax;
import dev.stemma.kernels.internal.cpu.NativeFunction;
import dev.stemma.kernels.internal.cpu.VectorMath;
import dev.stemma.kernels.internal.cpu.VectorOps;
import dev.stemma.kernels.internal.cpu.x86.Formula.Pointer;
import dev.stemma.kernels.internal.cpu.x86.Formula.Value;

/** A row's stride of zero makes one row of maxima or sums serve all the rows of the block. */
final class GeneratedSoftmax implements ColumnSoftmax {
  private final VectorOps ops;
  private final VectorMath math;
  private final NativeFunction maxima;
  private final NativeFunction exponentials;
  private final NativeFunction again;
  private final NativeFunction scaleColumns;
  private final NativeFunction backward;

  GeneratedSoftmax(int lanes, VectorOps ops, VectorMath math) {
    this.ops = ops;
    this.math = math;
    Formula f = Formula.ofRows("column maxima");
    Pointer inPlace = f.pointer();
    inPlace.store(inPlace.load().apply(Op.VMAXPS, f.input().times(f.scalar())));
    maxima = FormulaTrial.compile(f, lanes);

    f = Formula.ofRows("softmax's terms");
    Value term = exponential(f);
    inPlace = f.pointer();
    inPlace.store(inPlace.load().plus(term));
    exponentials = FormulaTrial.compile(f, lanes);

    f = Formula.ofRows("softmax again");
    exponential(f);
    again = FormulaTrial.compile(f, lanes);

    f = Formula.ofRows("scale columns");
    inPlace = f.pointer();
    inPlace.store(inPlace.load().times(f.input()));
    scaleColumns = FormulaTrial.compile(f, lanes);

    f = Formula.ofRows("softmax backward");
    inPlace = f.pointer();
    inPlace.store(inPlace.load().minus(f.input()).times(f.scalar()).times(f.input()));
    backward = FormulaTrial.compile(f, lanes);
  }

  /** x = exp(x · scale - amount). */
  private static Value exponential(Formula f) {
    Pointer x = f.pointer();
    Value term =
        GeneratedMath.exp(
            f,
            x.load().times(f.scalar()).minus(f.input()),
            f.constant(VectorMath.LOWEST_LOG_PROBABILITY));
    x.store(term);
    return term;
  }

  @Override
  public void forward(long x, int rows, int width, float scale, long logSums, long spare) {
    long stride = width * FLOAT;
    ops.fill(Float.NEGATIVE_INFINITY, logSums, width);
    maxima.call(width, rows, logSums, 0, x, stride, bits(scale));
    ops.fill(0, spare, width);
    exponentials.call(width, rows, x, stride, bits(scale), logSums, 0, spare, 0);
    math.reciprocal(1, spare, 0, spare, width);
    scaleColumns.call(width, rows, x, stride, spare, 0);
    math.logOfNormal(spare, spare, width);
    ops.addScaled(logSums, -1, spare, logSums, width);
  }

  @Override
  public void again(long x, int rows, int width, float scale, long logSums) {
    again.call(width, rows, x, width * FLOAT, bits(scale), logSums, 0);
  }

  @Override
  public void backward(
      long probabilities, long gradient, int rows, int width, float scale, long expected) {
    long stride = width * FLOAT;
    backward.call(width, rows, gradient, stride, expected, 0, bits(scale), probabilities, stride);
  }
}
