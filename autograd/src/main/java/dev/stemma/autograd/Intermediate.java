package dev.stemma.autograd;

import dev.stemma.tensor.ElementType;
import dev.stemma.tensor.Tensor;
import dev.stemma.tensor.spi.Unary;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A result on its way from one fused operation to the next, in the form that its device moves
 * fastest. On a GPU in bf16 it lies in bf16, and a linear layer leaves its bias for the next
 * operation to add. Elsewhere it is a plain tensor. It can be used once.
 *
 * {@snippet :
 * Intermediate inner = expand.apply(step, Intermediate.of(x), Activation.GELU);
 * Tensor y = norm.apply(step, contract.apply(step, inner), dropout, x);
 * }
 */
public final class Intermediate {
  /** A linear layer on fp32 or bf16 values, whose result has this type. */
  interface Layer {
    Tensor apply(Tensor x, @Nullable Tensor bias, Activation activation, ElementType type);
  }

  /** Still to be added to the values, which are then BF16. */
  final @Nullable Tensor bias;

  final Tensor values;
  private boolean used;

  Intermediate(Tensor values, @Nullable Tensor bias) {
    this.values = values;
    this.bias = bias;
  }

  /** An fp32 tensor as it is. */
  public static Intermediate of(Tensor x) {
    new Check("Intermediate", x.device()).floats(x);
    return new Intermediate(x, null);
  }

  /** The result in fp32, for any other operation. */
  public Tensor toTensor(Step step) {
    return isBf16() ? finished(step, Unary.IDENTITY, ElementType.F32) : take(step);
  }

  boolean isBf16() {
    return values.type() == ElementType.BF16;
  }

  boolean isUsed() {
    return used;
  }

  int columns() {
    return values.columns();
  }

  /** The values, without the bias. With one use, no two gradients are ever added in bf16. */
  Tensor take(Step step) {
    if (used) {
      throw new IllegalStateException(
          "An Intermediate can be used once. Keep its toTensor instead");
    }
    used = true;
    step.check("Intermediate").typed(values, values.type());
    return values;
  }

  /** A linear layer's result: in bf16 if the device wishes, and its rows are whole 16 bytes. */
  Intermediate through(
      Step step, Layer layer, int outputs, @Nullable Tensor shift, Activation activation) {
    Tensor x = bias == null ? take(step) : toTensor(step);
    if (step.backend().activationType() == ElementType.F32 || outputs % 8 != 0) {
      return new Intermediate(layer.apply(x, shift, activation, ElementType.F32), null);
    }
    step.check("linear", shift).matrix(shift, 1, outputs, new int[] {outputs, x.columns()});
    var sums = new Intermediate(layer.apply(x, null, Activation.NONE, ElementType.BF16), shift);
    return activation == Activation.NONE
        ? sums
        : new Intermediate(sums.finished(step, activation.fused, ElementType.BF16), null);
  }

  /** Where the bias's gradient is added, if it has one. */
  @Nullable Tensor biasGradient(Step step) {
    return bias != null && step.tape().tracks(bias) ? step.tape().gradient(bias) : null;
  }

  private Tensor finished(Step step, Unary f, ElementType type) {
    Tensor x = take(step);
    Tensor y = step.scope().allocate(type, x.shape());
    step.backend().biasActivation(f, x, bias, y);
    Consumer<Tensor> backward =
        dY -> {
          Tensor dX = step.emptyLike(x);
          step.backend().biasActivationBackward(f, x, bias, dY, dX, biasGradient(step));
          step.tape().accumulate(x, dX);
        };
    return step.tape().record(y, backward, x, bias);
  }
}
