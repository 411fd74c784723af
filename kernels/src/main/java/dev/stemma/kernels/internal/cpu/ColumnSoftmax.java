package dev.stemma.kernels.internal.cpu;

import static dev.stemma.kernels.internal.cpu.NativeFunction.bits;
import static dev.stemma.kernels.internal.cpu.NativeMemory.FLOAT;
import static dev.stemma.kernels.internal.cpu.loop.LoopTrial.compile;

import dev.stemma.kernels.internal.cpu.loop.Loop;
import dev.stemma.kernels.internal.cpu.loop.Loop.Pointer;
import dev.stemma.kernels.internal.cpu.loop.LoopEmitter;
import dev.stemma.kernels.internal.cpu.loop.Routine;
import dev.stemma.tensor.Expression;
import dev.stemma.tensor.internal.Series;
import dev.stemma.tensor.spi.Primitive;

/**
 * Softmax down the columns of a dense block [rows, width], whose width is whole vectors. Each
 * column has a lane to itself, so nothing is summed across a vector and no row has a ragged end. A
 * row's stride of zero makes one row of maxima or sums serve all the rows of the block.
 */
final class ColumnSoftmax {
  /** Smaller probabilities count as zero, or their products would be slow subnormal numbers. */
  static final float LOWEST_LOG_PROBABILITY = -50;

  private final VectorOps ops;
  private final Routine maxima;
  private final Routine exponentials;
  private final Routine denominators;
  private final Routine scaleColumns;
  private final Routine again;
  private final Routine backward;

  ColumnSoftmax(LoopEmitter target, VectorOps ops) {
    this.ops = ops;
    Loop f = Loop.ofRows("column maxima");
    Pointer inPlace = f.pointer();
    inPlace.store(inPlace.load().apply(Primitive.MAX, f.input().mul(f.scalar())));
    maxima = compile(target, f);

    f = Loop.ofRows("softmax's terms");
    Expression term = exponential(f);
    inPlace = f.pointer();
    inPlace.store(inPlace.load().add(term));
    exponentials = compile(target, f);

    f = Loop.ofRun("softmax's denominators");
    Pointer sums = f.pointer();
    Expression sum = sums.load();
    inPlace = f.pointer();
    inPlace.store(inPlace.load().add(sum.log()));
    sums.store(sum.reciprocal());
    denominators = compile(target, f);

    f = Loop.ofRows("scale columns");
    inPlace = f.pointer();
    inPlace.store(inPlace.load().mul(f.input()));
    scaleColumns = compile(target, f);

    f = Loop.ofRows("softmax again");
    exponential(f);
    again = compile(target, f);

    f = Loop.ofRows("softmax backward");
    inPlace = f.pointer();
    inPlace.store(inPlace.load().sub(f.input()).mul(f.scalar()).mul(f.input()));
    backward = compile(target, f);
  }

  /** x = exp(x · scale - amount). */
  private static Expression exponential(Loop f) {
    Pointer x = f.pointer();
    Expression term = Series.exp(x.load().mul(f.scalar()).sub(f.input()), LOWEST_LOG_PROBABILITY);
    x.store(term);
    return term;
  }

  /** Replaces x by softmax(scale · x), and writes the log of each column's denominator. */
  void forward(long x, int rows, int width, float scale, long logSums, long spare) {
    long stride = width * FLOAT;
    ops.fill(Float.NEGATIVE_INFINITY, logSums, width);
    maxima.call(width, rows, logSums, 0, x, stride, bits(scale));
    ops.fill(0, spare, width);
    exponentials.call(width, rows, x, stride, bits(scale), logSums, 0, spare, 0);
    denominators.call(width, spare, logSums);
    scaleColumns.call(width, rows, x, stride, spare, 0);
  }

  /** As {@link #forward}, given what that wrote. */
  void again(long x, int rows, int width, float scale, long logSums) {
    again.call(width, rows, x, width * FLOAT, bits(scale), logSums, 0);
  }

  /**
   * Turns the gradient of the probabilities into that of x.
   *
   * @param expected each column's sum of probability · gradient
   */
  void backward(
      long probabilities, long gradient, int rows, int width, float scale, long expected) {
    long stride = width * FLOAT;
    backward.call(width, rows, gradient, stride, expected, 0, bits(scale), probabilities, stride);
  }
}
