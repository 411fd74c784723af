package dev.stemma.autograd;

import dev.stemma.tensor.Tensor;
import dev.stemma.tensor.spi.Binary;
import dev.stemma.tensor.spi.Reduction;
import java.util.function.Consumer;

/** Sums, and what is built on them. */
public final class Reductions {
  private Reductions() {}

  /** The sum of each row: [n, width] to [n, 1]. */
  public static Tensor rowSums(Step step, Tensor x) {
    Tensor y = step.empty(Checks.floats(x).rows(), 1);
    step.backend().reduceRows(Reduction.SUM, x, y);
    return recordSum(step, x, y);
  }

  /** The sum of each column: [n, width] to [1, width]. */
  public static Tensor columnSums(Step step, Tensor x) {
    Tensor y = step.scope().filled(0, 1, Checks.floats(x).columns());
    step.backend().addColumnSums(x, y);
    return recordSum(step, x, y);
  }

  /** The sum of all cells. */
  public static Tensor sum(Step step, Tensor x) {
    return rowSums(step, columnSums(step, x));
  }

  /** The mean of all cells. */
  public static Tensor mean(Step step, Tensor x) {
    return Elementwise.scale(step, sum(step, x), 1f / x.size());
  }

  /** Each row as probabilities. */
  public static Tensor softmax(Step step, Tensor x) {
    // Softmax ignores a shift, so the tape need not see the one that prevents overflow.
    Tensor maxima = step.empty(Checks.floats(x).rows(), 1);
    step.backend().reduceRows(Reduction.MAX, x, maxima);
    Tensor powers = Elementwise.exp(step, Elementwise.subtract(step, x, maxima));
    return Elementwise.divide(step, powers, rowSums(step, powers));
  }

  /** Every cell of a sum gets that sum's gradient. */
  private static Tensor recordSum(Step step, Tensor x, Tensor y) {
    Consumer<Tensor> backward =
        dY -> {
          Tensor dX = step.tape().gradient(x);
          step.backend().binary(Binary.ADD, dX, dY, dX);
        };
    return step.tape().record(y, backward, x);
  }
}
