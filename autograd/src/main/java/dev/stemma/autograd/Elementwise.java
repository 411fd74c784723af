package dev.stemma.autograd;

import dev.stemma.tensor.Tensor;
import dev.stemma.tensor.spi.Binary;
import dev.stemma.tensor.spi.Dropout;
import dev.stemma.tensor.spi.Unary;
import java.util.Locale;
import java.util.function.Consumer;

/**
 * Operations element by element. Operands broadcast as in NumPy: their last axes are set level, and
 * one of extent 1 is repeated. A matrix also suits any tensor with as many rows.
 */
public final class Elementwise {
  private Elementwise() {}

  /** a + b. */
  public static Tensor add(Step step, Tensor a, Tensor b) {
    Tensor y = Broadcast.binary(step, Binary.ADD, a, b);
    Consumer<Tensor> backward =
        dY -> {
          Broadcast.addGradient(step, a, () -> dY);
          Broadcast.addGradient(step, b, () -> dY);
        };
    return step.tape().record(y, backward, a, b);
  }

  /** x plus a constant. */
  public static Tensor add(Step step, Tensor x, float constant) {
    return add(step, x, step.scope().filled(constant, 1));
  }

  /** a - b. */
  public static Tensor subtract(Step step, Tensor a, Tensor b) {
    Tensor y = Broadcast.binary(step, Binary.SUBTRACT, a, b);
    Consumer<Tensor> backward =
        dY -> {
          Broadcast.addGradient(step, a, () -> dY);
          Broadcast.addGradient(step, b, () -> scale(step, dY, -1));
        };
    return step.tape().record(y, backward, a, b);
  }

  /** a · b, element by element. {@link Products#matmul} is the matrix product. */
  public static Tensor multiply(Step step, Tensor a, Tensor b) {
    Tensor y = Broadcast.binary(step, Binary.MULTIPLY, a, b);
    Consumer<Tensor> backward =
        dY -> {
          Broadcast.addNewGradient(step, a, () -> multiply(step, dY, b));
          Broadcast.addNewGradient(step, b, () -> multiply(step, dY, a));
        };
    return step.tape().record(y, backward, a, b);
  }

  /** a / b. */
  public static Tensor divide(Step step, Tensor a, Tensor b) {
    Tensor y = Broadcast.binary(step, Binary.DIVIDE, a, b);
    Consumer<Tensor> backward =
        dY -> {
          Tensor dA = divide(step, dY, b);

          Broadcast.addGradient(step, a, () -> dA);
          Broadcast.addGradient(step, b, () -> multiply(step, dA, scale(step, y, -1)));
        };
    return step.tape().record(y, backward, a, b);
  }

  /** x times a constant. */
  public static Tensor scale(Step step, Tensor x, float factor) {
    step.check("scale", x);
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

  /** The magnitude. Its slope at zero is zero. */
  public static Tensor abs(Step step, Tensor x) {
    step.check("abs", x);
    Tensor zero = step.scope().filled(0, 1);
    return multiply(step, x, subtract(step, greater(step, x, zero), greater(step, zero, x)));
  }

  /** 1 where a &gt; b, and otherwise 0. It has no gradient. */
  public static Tensor greater(Step step, Tensor a, Tensor b) {
    return Broadcast.binary(step, Binary.GREATER, a, b);
  }

  /** 1 where a = b, and otherwise 0. It has no gradient. */
  public static Tensor equal(Step step, Tensor a, Tensor b) {
    return Broadcast.binary(step, Binary.EQUAL, a, b);
  }

  /** b where the condition is 0, and otherwise a. What is not chosen may be infinite or NaN. */
  public static Tensor where(Step step, Tensor condition, Tensor a, Tensor b) {
    Check check = step.check("where", condition, a, b);
    Broadcast.shape(check, a, b);
    Broadcast.shape(check, condition, a);
    Broadcast.shape(check, condition, b);
    Tensor otherwise = equal(step, condition, step.scope().filled(0, 1));
    return add(step, masked(step, a, condition), masked(step, b, otherwise));
  }

  /**
   * An activation on its own. After a linear layer, let that layer apply it, which saves a pass.
   */
  public static Tensor activate(Step step, Tensor x, Activation activation) {
    step.check("activate", x);
    return switch (activation) {
      case SILU -> multiply(step, x, unary(step, Unary.SIGMOID, x));
      case GELU_TANH -> {
        // (1 + tanh(u)) / 2 is sigmoid(2 u).
        Tensor u = multiply(step, x, add(step, scale(step, multiply(step, x, x), 0.044715f), 1));
        yield multiply(
            step, x, unary(step, Unary.SIGMOID, scale(step, u, (float) Math.sqrt(8 / Math.PI))));
      }
      default -> unary(step, activation.fused, x);
    };
  }

  /**
   * In training, zeroes this share of the elements and scales the rest up to keep the mean. See
   * {@link Step#over}.
   */
  public static Tensor dropout(Step step, Tensor x, float rate) {
    return dropout(step, x, step.nextDropout(step.check("dropout", x), x, rate));
  }

  static Tensor dropout(Step step, Tensor x, Dropout mask) {
    step.check("dropout", x);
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

  private static Tensor masked(Step step, Tensor x, Tensor mask) {
    Tensor y = Broadcast.binary(step, Binary.MASK, x, mask);
    return step.tape()
        .record(y, dY -> Broadcast.addGradient(step, x, () -> masked(step, dY, mask)), x);
  }

  private static Tensor unary(Step step, Unary f, Tensor x) {
    step.check(f.name().toLowerCase(Locale.ROOT), x);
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
}
