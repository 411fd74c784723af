package dev.stemma.autograd;

import dev.stemma.tensor.Tensor;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Matrix products. */
public final class Products {
  private Products() {}

  /** a [n, depth] · b [depth, width]. */
  public static Tensor matmul(Step step, Tensor a, Tensor b) {
    Checks.matrix(b, Checks.floats(a).columns(), b.columns());
    Tensor y = step.empty(a.rows(), b.columns());
    step.backend().matmul(a, false, b, false, y, false);
    Consumer<Tensor> backward =
        dY -> {
          addProduct(step, a, dY, false, b, true);
          addProduct(step, b, a, true, dY, false);
        };
    return step.tape().record(y, backward, a, b);
  }

  /** activation(x [n, inputs] · weightᵀ + bias), for a weight [outputs, inputs]. */
  public static Tensor linear(
      Step step, Tensor x, Tensor weight, @Nullable Tensor bias, Activation activation) {
    Tensor y = linearOutput(step, x, Checks.floats(weight).rows(), weight.columns(), bias);
    boolean needsSums = activation != Activation.NONE && step.tape().tracks(x, weight, bias);
    Tensor sums = needsSums ? step.emptyLike(y) : null;
    step.backend().linear(x, weight, bias, activation.function, sums, y);
    Consumer<Tensor> backward =
        dY -> {
          if (sums != null) {
            step.backend().unaryBackward(activation.function, sums, dY, dY);
          }
          if (bias != null) {
            step.backend().addColumnSums(dY, step.tape().gradient(bias));
          }
          addProduct(step, x, dY, false, weight, false);
          addProduct(step, weight, dY, true, x, false);
        };
    return step.tape().record(y, backward, x, weight, bias);
  }

  static Tensor linearOutput(Step step, Tensor x, int outputs, int inputs, @Nullable Tensor bias) {
    Checks.matrix(x, x.rows(), inputs);
    if (bias != null) {
      Checks.matrix(bias, 1, outputs);
    }
    return step.empty(x.rows(), outputs);
  }

  /** Adds a · b to the gradient of x, with no temporary in between. */
  private static void addProduct(
      Step step, Tensor x, Tensor a, boolean transposeA, Tensor b, boolean transposeB) {
    Tape tape = step.tape();
    if (tape.hasGradient(x)) {
      step.backend().matmul(a, transposeA, b, transposeB, tape.gradient(x), true);
    } else if (tape.tracks(x)) {
      Tensor dX = step.emptyLike(x);
      step.backend().matmul(a, transposeA, b, transposeB, dX, false);
      tape.accumulate(x, dX);
    }
  }
}
