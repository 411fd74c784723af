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
 * Softmax down the columns of a block [rows, width], with a stride. Each column has a lane to
 * itself, so nothing is summed across a vector. A row's stride of zero makes one row of maxima or
 * sums serve all the rows of the block.
 */
final class ColumnSoftmax {
  /** Smaller probabilities count as zero, or their products would be slow subnormal numbers. */
  static final float LOWEST_LOG_PROBABILITY = -50;

  private final VectorOps ops;
  private final Routine maxima;
  private final Routine exponentials;
  private final Routine denominators;
  private final Routine scaleColumns;
  private final Routine scaleRows;
  private final Routine again;
  private final Routine backward;

  ColumnSoftmax(LoopEmitter target, VectorOps ops) {
    this.ops = ops;
    Loop f = Loop.ofRows("column maxima");
    Pointer inPlace = f.pointer();
    Expression first = f.input().apply(Primitive.MAX, f.input());
    Expression four = first.apply(Primitive.MAX, f.input().apply(Primitive.MAX, f.input()));
    inPlace.store(inPlace.load().apply(Primitive.MAX, four));
    maxima = compile(target, f);

    f = Loop.ofRows("softmax's terms");
    Pointer scores = f.pointer();
    Expression term = term(scores.load().sub(f.input()), f.scalar());
    scores.store(term);
    inPlace = f.pointer();
    inPlace.store(inPlace.load().add(term));
    exponentials = compile(target, f);

    f = Loop.ofRun("softmax's denominators");
    Pointer sums = f.pointer();
    Expression sum = sums.load();
    inPlace = f.pointer();
    inPlace.store(inPlace.load().fma(f.scalar(), sum.log()));
    sums.store(sum.reciprocal());
    denominators = compile(target, f);

    f = Loop.ofRows("scale rows");
    inPlace = f.pointer();
    inPlace.store(inPlace.load().mul(f.pointer().perRow()));
    scaleRows = compile(target, f);

    f = Loop.ofRows("scale columns");
    inPlace = f.pointer();
    inPlace.store(inPlace.load().mul(f.input()));
    scaleColumns = compile(target, f);

    f = Loop.ofRows("softmax again");
    scores = f.pointer();
    scores.store(term(scores.load().mul(f.scalar()).sub(f.input()), Expression.of(Series.LOG2_E)));
    again = compile(target, f);

    f = Loop.ofRows("softmax backward");
    inPlace = f.pointer();
    inPlace.store(inPlace.load().sub(f.input()).mul(f.scalar()).mul(f.input()));
    backward = compile(target, f);
  }

  /** 2 to the power of below · factor, where that is not above zero. */
  static Expression term(Expression below, Expression factor) {
    Expression negligible = below.mul(factor).lt(LOWEST_LOG_PROBABILITY * Series.LOG2_E);
    return Expression.where(negligible, Expression.of(0), Series.twoToThe(below, factor, 1));
  }

  /**
   * Replaces x by the terms of softmax(scale · x), and writes the log and the inverse of each
   * column's denominator.
   */
  void terms(Matrix x, int rows, int width, float scale, long logSums, long inverses) {
    long stride = x.rowStride();
    ops.fill(Float.NEGATIVE_INFINITY, logSums, width);
    // Each maximum waits for the one before, so four runs of rows, which may overlap, go together.
    int run = Math.ceilDiv(rows, 4);
    int last = rows - run;
    maxima.call(
        width,
        run,
        logSums,
        0,
        x.row(0),
        stride,
        x.row(Math.min(run, last)),
        stride,
        x.row(Math.min(2 * run, last)),
        stride,
        x.row(last),
        stride,
        0,
        0,
        0,
        0);
    ops.fill(0, inverses, width);
    exponentials.call(
        width, rows, x.address(), stride, logSums, 0, bits(scale * Series.LOG2_E), inverses, 0, 0);
    finish(width, scale, logSums, inverses);
  }

  /** Turns so many maxima into logs of denominators, and sums of terms into their inverses. */
  void finish(int count, float scale, long maxima, long sums) {
    denominators.call(count, sums, maxima, bits(scale));
  }

  void scaleColumns(Matrix x, int rows, int width, long factors) {
    scaleColumns.call(width, rows, x.address(), x.rowStride(), factors, 0);
  }

  void scaleRows(Matrix x, int rows, int width, long factors) {
    scaleRows.call(width, rows, x.address(), x.rowStride(), factors, FLOAT);
  }

  /** Replaces x by its softmax, given the logs that {@link #terms} wrote. */
  void again(Matrix x, int rows, int width, float scale, long logSums) {
    again.call(width, rows, x.address(), x.rowStride(), bits(scale), logSums, 0);
  }

  /**
   * Turns the gradient of the probabilities, which lies as they do, into that of x.
   *
   * @param expected each column's sum of probability · gradient
   */
  void backward(
      Matrix probabilities, long gradient, int rows, int width, float scale, long expected) {
    long stride = probabilities.rowStride();
    backward.call(
        width,
        rows,
        gradient,
        stride,
        expected,
        0,
        bits(scale),
        probabilities.address(),
        stride,
        0);
  }
}
