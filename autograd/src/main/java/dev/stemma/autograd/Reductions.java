package dev.stemma.autograd;

import static dev.stemma.autograd.Broadcast.SAME;
import static dev.stemma.autograd.Broadcast.views;
import static dev.stemma.tensor.spi.Reduction.MAX;
import static dev.stemma.tensor.spi.Reduction.SUM;

import dev.stemma.tensor.ElementType;
import dev.stemma.tensor.Formula;
import dev.stemma.tensor.Tensor;
import dev.stemma.tensor.spi.Binary;
import dev.stemma.tensor.spi.Unary;
import dev.stemma.tensor.spi.View;
import java.util.function.Consumer;

/** Sums and maxima, and what is built on them. An axis that is reduced stays, with extent 1. */
public final class Reductions {
  private static final Formula SHARE =
      Formula.of("max's gradient", 3, x -> x.get(0).eq(x.get(1)).mul(x.get(2)));

  // Of x, its maximum, and the sum of the powers or its logarithm.
  private static final Formula POWER = Formula.of("softmax's powers", (x, max) -> x.sub(max).exp());
  private static final Formula SOFTMAX =
      Formula.of("softmax", 3, x -> x.get(0).sub(x.get(1)).exp().div(x.get(2)));
  private static final Formula LOG_SOFTMAX =
      Formula.of("logSoftmax", 3, x -> x.get(0).sub(x.get(1)).sub(x.get(2)));

  // Of dY, y, and a sum along the axis.
  private static final Formula D_SOFTMAX =
      Formula.of("softmax's gradient", 3, x -> x.get(0).sub(x.get(2)).mul(x.get(1)));
  private static final Formula D_LOG_SOFTMAX =
      Formula.of("logSoftmax's gradient", 3, x -> x.get(0).sub(x.get(1).exp().mul(x.get(2))));

  private Reductions() {}

  /** The sum of each row: [n, width] to [n, 1]. */
  public static Tensor rowSums(Step step, Tensor x) {
    step.check("rowSums", x);
    return sumTo(step, x, Axes.withColumns(x, 1));
  }

  /** The sum of each column: [n, width] to [1, width]. */
  public static Tensor columnSums(Step step, Tensor x) {
    step.check("columnSums", x);
    return sumTo(step, x, 1, x.columns());
  }

  /** The sum of all elements. */
  public static Tensor sum(Step step, Tensor x) {
    step.check("sum", x);
    return sumTo(step, x, 1, 1);
  }

  /** The sums along an axis. The last is also -1. */
  public static Tensor sum(Step step, Tensor x, int axis) {
    return sumTo(step, x, without(step, "sum", x, axis));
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
    int[] shape = without(step, "max", x, axis);
    Tensor y = Broadcast.reduce(step, MAX, SAME, shape, View.of(x));
    Consumer<Tensor> backward =
        dY -> {
          Tensor ties = Broadcast.reduce(step, SUM, Binary.EQUAL.formula(), shape, views(x, y));
          Tensor share = Broadcast.map(step, Binary.DIVIDE.formula(), shape, views(dY, ties));
          Broadcast.addGradient(step, x, SHARE, views(x, y, share));
        };
    return step.tape().record(y, backward, x);
  }

  /** Where along an axis the first maximum is, as indices that {@link Indexing#gather} takes. */
  public static Tensor argmax(Step step, Tensor x, int axis) {
    int along = step.check("argmax", x).axis(x, axis);
    int outer = Axes.span(x.shape(), 0, along);
    int inner = Axes.stride(x.shape(), along);
    View lines = View.of(x, outer, x.size(along), inner).permute(0, 2, 1);
    Tensor y = step.scope().allocate(ElementType.I32, Axes.with(x.shape(), along, 1));
    Tensor rows =
        inner == 1 && x.type() == ElementType.F32
            ? x.region(0, outer, x.size(along))
            : Broadcast.map(step, SAME, lines.shape(), lines);
    step.backend().argmaxRows(rows, y);
    return y;
  }

  /** Each row as probabilities. */
  public static Tensor softmax(Step step, Tensor x) {
    return softmax(step, x, -1);
  }

  /** Probabilities along an axis. */
  public static Tensor softmax(Step step, Tensor x, int axis) {
    int[] shape = without(step, "softmax", x, axis);
    Tensor maxima = Broadcast.reduce(step, MAX, SAME, shape, View.of(x));
    Tensor sums = Broadcast.reduce(step, SUM, POWER, shape, views(x, maxima));
    Tensor y = Broadcast.map(step, SOFTMAX, x.shape(), views(x, maxima, sums));
    Consumer<Tensor> backward =
        dY -> {
          Tensor mean = Broadcast.reduce(step, SUM, Binary.MULTIPLY.formula(), shape, views(dY, y));
          Broadcast.addGradient(step, x, D_SOFTMAX, views(dY, y, mean));
        };
    return step.tape().record(y, backward, x);
  }

  /** The logarithm of {@link #softmax}, which stays finite where that rounds to zero. */
  public static Tensor logSoftmax(Step step, Tensor x, int axis) {
    int[] shape = without(step, "logSoftmax", x, axis);
    Tensor maxima = Broadcast.reduce(step, MAX, SAME, shape, View.of(x));
    Tensor sums = Broadcast.reduce(step, SUM, POWER, shape, views(x, maxima));
    Tensor logSums = Broadcast.map(step, Unary.LOG.formula(), shape, View.of(sums));
    Tensor y = Broadcast.map(step, LOG_SOFTMAX, x.shape(), views(x, maxima, logSums));
    Consumer<Tensor> backward =
        dY -> {
          Tensor total = Broadcast.reduce(step, SUM, SAME, shape, View.of(dY));
          Broadcast.addGradient(step, x, D_LOG_SOFTMAX, views(dY, y, total));
        };
    return step.tape().record(y, backward, x);
  }

  /** The shape of x with extent 1 on an axis. */
  private static int[] without(Step step, String operation, Tensor x, int axis) {
    return Axes.with(x.shape(), step.check(operation, x).axis(x, axis), 1);
  }

  /** Every element of a sum gets that sum's gradient. */
  private static Tensor sumTo(Step step, Tensor x, int... shape) {
    Tensor y = Broadcast.reduce(step, SUM, SAME, shape, View.of(x));
    Consumer<Tensor> backward =
        dY -> {
          if (x.rank() < shape.length || !step.tape().passesOn(x, View.of(dY))) {
            Broadcast.addGradient(step, x, SAME, View.of(dY));
          }
        };
    return step.tape().record(y, backward, x);
  }
}
