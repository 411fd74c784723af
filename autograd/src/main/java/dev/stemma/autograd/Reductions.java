package dev.stemma.autograd;

import dev.stemma.tensor.ElementType;
import dev.stemma.tensor.Tensor;
import dev.stemma.tensor.spi.Binary;
import dev.stemma.tensor.spi.Reduction;
import java.util.function.Consumer;

/** Sums and maxima, and what is built on them. An axis that is reduced stays, with extent 1. */
public final class Reductions {
  private Reductions() {}

  /** The sum of each row: [n, width] to [n, 1]. */
  public static Tensor rowSums(Step step, Tensor x) {
    step.check("rowSums", x);
    Tensor y = step.empty(Axes.withColumns(x, 1));
    step.backend().reduceRows(Reduction.SUM, x, y);
    return recordSum(step, x, y);
  }

  /** The sum of each column: [n, width] to [1, width]. */
  public static Tensor columnSums(Step step, Tensor x) {
    step.check("columnSums", x);
    Tensor y = step.scope().filled(0, 1, x.columns());
    step.backend().addColumnSums(x, y);
    return recordSum(step, x, y);
  }

  /** The sum of all elements. */
  public static Tensor sum(Step step, Tensor x) {
    step.check("sum", x);
    Tensor sums = columnSums(step, x);
    return sums.size() == 1 ? sums : rowSums(step, sums);
  }

  /** The sums along an axis. The last is also -1. */
  public static Tensor sum(Step step, Tensor x, int axis) {
    return recordSum(step, x, reduced(step, Reduction.SUM, x, step.check("sum", x).axis(x, axis)));
  }

  /** The mean of all elements. */
  public static Tensor mean(Step step, Tensor x) {
    step.check("mean", x);
    return Elementwise.scale(step, sum(step, x), 1f / x.size());
  }

  /** The means along an axis. */
  public static Tensor mean(Step step, Tensor x, int axis) {
    int count = x.size(step.check("mean", x).axis(x, axis));
    return Elementwise.scale(step, sum(step, x, axis), 1f / count);
  }

  /** The maxima along an axis. Equal ones share the gradient, as in {@code torch.amax}. */
  public static Tensor max(Step step, Tensor x, int axis) {
    Tensor y = reduced(step, Reduction.MAX, x, step.check("max", x).axis(x, axis));
    return step.record(
        y,
        x,
        dY -> {
          Tensor chosen = Elementwise.equal(step, x, y);
          return Elementwise.multiply(
              step, chosen, Elementwise.divide(step, dY, sum(step, chosen, axis)));
        });
  }

  /** Where along an axis the first maximum is, as indices that {@link Indexing#gather} takes. */
  public static Tensor argmax(Step step, Tensor x, int axis) {
    int along = step.check("argmax", x).axis(x, axis);
    Tensor y = step.scope().allocate(ElementType.I32, Axes.with(x.shape(), along, 1));
    step.backend().argmaxRows(asRows(step, x, along), y);
    return y;
  }

  /** Each row as probabilities. */
  public static Tensor softmax(Step step, Tensor x) {
    return softmax(step, x, -1);
  }

  /** Probabilities along an axis. */
  public static Tensor softmax(Step step, Tensor x, int axis) {
    Tensor powers = Elementwise.exp(step, belowZero(step, "softmax", x, axis));
    return Elementwise.divide(step, powers, sum(step, powers, axis));
  }

  /** The logarithm of {@link #softmax}, which stays finite where that rounds to zero. */
  public static Tensor logSoftmax(Step step, Tensor x, int axis) {
    Tensor shifted = belowZero(step, "logSoftmax", x, axis);
    Tensor sums = sum(step, Elementwise.exp(step, shifted), axis);
    return Elementwise.subtract(step, shifted, Elementwise.log(step, sums));
  }

  /** The forward pass alone, which the tape does not see. */
  static Tensor reduced(Step step, Reduction f, Tensor x, int axis) {
    Tensor y = step.empty(Axes.with(x.shape(), axis, 1));
    step.backend().reduceRows(f, asRows(step, x, axis), y);
    return y;
  }

  /** A matrix with a row for each line of x along the axis. */
  private static Tensor asRows(Step step, Tensor x, int axis) {
    int outer = Axes.span(x.shape(), 0, axis);
    int inner = Axes.stride(x.shape(), axis);
    return inner == 1
        ? x.region(0, outer, x.size(axis))
        : Axes.permuted(step, x.region(0, outer, x.size(axis), inner), 0, 2, 1);
  }

  /** Softmax ignores a shift, so the tape need not see the one that prevents overflow. */
  private static Tensor belowZero(Step step, String operation, Tensor x, int axis) {
    int along = step.check(operation, x).axis(x, axis);
    return Elementwise.subtract(step, x, reduced(step, Reduction.MAX, x, along));
  }

  /** Every element of a sum gets that sum's gradient. */
  private static Tensor recordSum(Step step, Tensor x, Tensor y) {
    Consumer<Tensor> backward =
        dY -> {
          Tensor dX = step.tape().gradient(x);
          step.backend().binary(Binary.ADD, dX, Broadcast.suited(step, dY, x), dX);
        };
    return step.tape().record(y, backward, x);
  }
}
