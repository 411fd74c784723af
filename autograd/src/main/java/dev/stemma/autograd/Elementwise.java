package dev.stemma.autograd;

import dev.stemma.tensor.Tensor;
import dev.stemma.tensor.spi.Binary;
import dev.stemma.tensor.spi.Dropout;
import dev.stemma.tensor.spi.Reduction;
import dev.stemma.tensor.spi.Unary;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * Operations cell by cell. Where there are two operands, one with a single row or a single column
 * is repeated to match the other.
 */
public final class Elementwise {
  private Elementwise() {}

  /** a + b. */
  public static Tensor add(Step step, Tensor a, Tensor b) {
    Tensor y = binary(step, Binary.ADD, a, b);
    Consumer<Tensor> backward =
        dY -> {
          addUnbroadcast(step, a, () -> dY);
          addUnbroadcast(step, b, () -> dY);
        };
    return step.tape().record(y, backward, a, b);
  }

  /** a - b. */
  public static Tensor subtract(Step step, Tensor a, Tensor b) {
    return add(step, a, scale(step, b, -1));
  }

  /** a · b, cell by cell. {@link Products#matmul} is the matrix product. */
  public static Tensor multiply(Step step, Tensor a, Tensor b) {
    Tensor y = binary(step, Binary.MULTIPLY, a, b);
    Consumer<Tensor> backward =
        dY -> {
          addUnbroadcast(step, a, () -> binary(step, Binary.MULTIPLY, dY, b));
          addUnbroadcast(step, b, () -> binary(step, Binary.MULTIPLY, dY, a));
        };
    return step.tape().record(y, backward, a, b);
  }

  /** a / b. */
  public static Tensor divide(Step step, Tensor a, Tensor b) {
    Tensor y = binary(step, Binary.DIVIDE, a, b);
    Consumer<Tensor> backward =
        dY -> {
          Tensor dA = binary(step, Binary.DIVIDE, dY, b);
          Tensor minusY = binary(step, Binary.MULTIPLY, y, step.scope().filled(-1, 1));
          addUnbroadcast(step, a, () -> dA);
          addUnbroadcast(step, b, () -> binary(step, Binary.MULTIPLY, dA, minusY));
        };
    return step.tape().record(y, backward, a, b);
  }

  /** x times a constant. */
  public static Tensor scale(Step step, Tensor x, float factor) {
    return multiply(step, x, step.scope().filled(factor, 1));
  }

  /** e to the power of x. */
  public static Tensor exp(Step step, Tensor x) {
    return unary(step, Unary.EXP, x);
  }

  /** The natural logarithm. */
  public static Tensor log(Step step, Tensor x) {
    return unary(step, Unary.LOG, x);
  }

  /** The square root. */
  public static Tensor sqrt(Step step, Tensor x) {
    return unary(step, Unary.SQRT, x);
  }

  /**
   * An activation on its own. After a linear layer, let that layer apply it, which saves a pass.
   */
  public static Tensor activate(Step step, Tensor x, Activation activation) {
    return unary(step, activation.function, x);
  }

  /** In training, zeroes this share of the cells and scales the rest up to keep the mean. */
  public static Tensor dropout(Step step, Tensor x, float rate) {
    Dropout mask = step.nextDropout(rate);
    if (!mask.isActive()) {
      return x;
    }
    Tensor y = step.emptyLike(x);
    step.backend().dropout(x, mask, y);
    Consumer<Tensor> backward =
        dY -> {
          Tensor dX = step.emptyLike(x);
          step.backend().dropout(dY, mask, dX);
          step.tape().accumulate(x, dX);
        };
    return step.tape().record(y, backward, x);
  }

  private static Tensor unary(Step step, Unary f, Tensor x) {
    Tensor y = step.emptyLike(x);
    step.backend().unary(f, x, y);
    Consumer<Tensor> backward =
        dY -> {
          Tensor dX = step.emptyLike(x);
          step.backend().unaryBackward(f, x, dY, dX);
          step.tape().accumulate(x, dX);
        };
    return step.tape().record(y, backward, x);
  }

  /** The forward pass alone, which the tape does not see. */
  static Tensor binary(Step step, Binary f, Tensor a, Tensor b) {
    int rows = Math.max(Checks.floats(a).rows(), Checks.floats(b).rows());
    int columns = Math.max(a.columns(), b.columns());
    Checks.require(
        fits(a, rows, columns) && fits(b, rows, columns), "Cannot broadcast %s with %s", a, b);
    Tensor y = a.size() == (long) rows * columns ? step.emptyLike(a) : step.empty(rows, columns);
    step.backend().binary(f, a, b, y);
    return y;
  }

  private static boolean fits(Tensor x, int rows, int columns) {
    return (x.rows() == rows || x.rows() == 1) && (x.columns() == columns || x.columns() == 1);
  }

  /** A cell that was repeated gets the sum of its copies' gradients. */
  private static void addUnbroadcast(Step step, Tensor x, Supplier<Tensor> dRepeated) {
    if (!step.tape().tracks(x)) {
      return;
    }
    Tensor part = dRepeated.get();
    if (x.columns() < part.columns()) {
      Tensor rowSums = step.empty(part.rows(), 1);
      step.backend().reduceRows(Reduction.SUM, part, rowSums);
      part = rowSums;
    }
    Tensor dX = step.tape().gradient(x);
    if (x.rows() < part.rows()) {
      step.backend().addColumnSums(part, dX);
    } else {
      step.backend().binary(Binary.ADD, dX, part, dX);
    }
  }
}
