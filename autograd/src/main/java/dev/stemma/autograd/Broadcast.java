package dev.stemma.autograd;

import dev.stemma.tensor.Tensor;
import dev.stemma.tensor.spi.Binary;
import dev.stemma.tensor.spi.Reduction;
import java.util.Arrays;
import java.util.Locale;
import java.util.function.Supplier;

/** Operands of different shapes, and the gradients of those that were repeated. */
final class Broadcast {
  private Broadcast() {}

  static int[] shape(Check check, Tensor a, Tensor b) {
    int[] shape = Axes.broadcast(a.shape(), b.shape());
    if (shape != null) {
      return shape;
    }
    // The rows of a matrix also stand for all the leading axes of another tensor.
    Tensor deeper = a.rank() > b.rank() ? a : b;
    boolean fits =
        Math.min(a.rank(), b.rank()) == 2
            && a.rows() == b.rows()
            && (a.columns() == b.columns() || Math.min(a.columns(), b.columns()) == 1);
    check.require(fits, "cannot broadcast %s with %s", a, b);
    return Axes.withColumns(deeper, Math.max(a.columns(), b.columns()));
  }

  /** The forward pass alone, which the tape does not see. */
  static Tensor binary(Step step, Binary f, Tensor a, Tensor b) {
    Tensor y = step.empty(shape(step.check(f.name().toLowerCase(Locale.ROOT), a, b), a, b));
    step.backend().binary(f, suited(step, a, y), suited(step, b, y), y);
    return y;
  }

  /** An element that was repeated gets the sum of its copies' gradients. */
  static void addGradient(Step step, Tensor x, Supplier<Tensor> dRepeated) {
    if (!step.tape().tracks(x)) {
      return;
    }
    Tensor part = dRepeated.get();
    int[] own = Axes.padded(x.shape(), part.rank());
    for (int axis = 0; !deviceRepeats(x, part); axis++) {
      if (own[axis] < part.size(axis)) {
        part = Reductions.reduced(step, Reduction.SUM, part, axis);
      }
    }
    if (x.columns() < part.columns()) {
      part = Reductions.reduced(step, Reduction.SUM, part, part.rank() - 1);
    }
    if (x.rows() < part.rows()) {
      step.backend().addColumnSums(part, step.tape().gradient(x));
    } else {
      step.tape().addCopy(x, part);
    }
  }

  /** The same for a gradient that the supplier has just made, which the tape may then keep. */
  static void addNewGradient(Step step, Tensor x, Supplier<Tensor> dRepeated) {
    if (step.tape().tracks(x)) {
      Tensor part = dRepeated.get();
      if (Arrays.equals(part.shape(), x.shape())) {
        step.tape().accumulate(x, part);
      } else {
        addGradient(step, x, () -> part);
      }
    }
  }

  /** x as a device can repeat it to the shape of y. */
  static Tensor suited(Step step, Tensor x, Tensor y) {
    return deviceRepeats(x, y) ? x : Axes.expanded(step, x, y.shape());
  }

  /** A device repeats a single row or column by itself. */
  private static boolean deviceRepeats(Tensor x, Tensor y) {
    return x.rows() == 1 || x.rows() == y.rows();
  }
}
