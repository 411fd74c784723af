package dev.stemma.autograd;

import dev.stemma.tensor.Tensor;
import dev.stemma.tensor.spi.Dropout;
import dev.stemma.tensor.spi.Normalized;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Layer normalisation (Ba, Kiros and Hinton, 2016). */
public final class Norms {
  private Norms() {}

  /** LayerNorm(dropout(x) + residual) · gain + bias, row by row and in one pass. */
  public static Tensor addNorm(
      Step step,
      Tensor x,
      float dropout,
      @Nullable Tensor residual,
      Tensor gain,
      Tensor bias,
      float epsilon) {
    Checks.matrix(gain, 1, x.columns());
    Checks.matrix(bias, 1, x.columns());
    if (residual != null) {
      Checks.sameShape(x, residual);
    }
    Tape tape = step.tape();
    Dropout mask = step.nextDropout(dropout);
    Tensor y = step.emptyLike(x);
    if (!tape.tracks(x, residual, gain, bias)) {
      step.backend().addNorm(x, mask, residual, gain, bias, epsilon, null, y);
      return y;
    }
    Normalized kept = new Normalized(step.emptyLike(x), step.empty(x.rows()));
    step.backend().addNorm(x, mask, residual, gain, bias, epsilon, kept, y);
    Consumer<Tensor> backward =
        dY -> {
          Tensor dX = step.emptyLike(x);
          Tensor dResidual = residual == null ? null : step.emptyLike(x);
          step.backend()
              .addNormBackward(
                  dY, kept, gain, mask, dX, dResidual, tape.gradient(gain), tape.gradient(bias));
          tape.accumulate(x, dX);
          if (residual != null && dResidual != null) {
            tape.accumulate(residual, dResidual);
          }
        };
    return tape.record(y, backward, x, residual, gain, bias);
  }
}
