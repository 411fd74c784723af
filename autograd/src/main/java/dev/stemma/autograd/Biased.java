package dev.stemma.autograd;

import dev.stemma.autograd.Deferred.Operands;
import dev.stemma.tensor.ElementType;
import dev.stemma.tensor.Tensor;
import dev.stemma.tensor.spi.Binary;
import dev.stemma.tensor.spi.Unary;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * values + bias [columns], not yet added. A GPU's product cannot add a bias, so attention or a norm
 * does it as it reads. Only BF16 values have one.
 */
record Biased(Tensor values, @Nullable Tensor bias, Operands operands) {
  static Biased of(Tensor values) {
    return new Biased(values, null, Operands.NONE);
  }

  static Biased of(Step step, Tensor values, @Nullable Tensor bias) {
    return new Biased(values, bias, step.isTraining() ? Operands.of(bias) : Operands.NONE);
  }

  /** The sum, for an operation that cannot add it. */
  Tensor sum(Step step, ElementType type) {
    if (bias == null) {
      return Shapes.cast(step, values, type);
    }
    operands.requireUnchanged();
    Tensor y = step.scope().allocate(type, values.shape());
    step.backend().binary(Binary.ADD, values, bias, y);
    Consumer<Tensor> backward =
        dY -> {
          Tensor dX = step.emptyLike(values);
          step.backend()
              .activationBackward(Unary.IDENTITY, values, null, dY, dX, biasGradient(step));
          step.tape().accumulate(values, dX);
        };
    return step.tape().record(y, backward, values, bias);
  }

  /** Where the bias's gradient is added, if it has one. */
  @Nullable Tensor biasGradient(Step step) {
    return bias != null && step.tape().tracks(bias) ? step.tape().gradient(bias) : null;
  }
}
