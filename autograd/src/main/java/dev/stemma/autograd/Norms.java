package dev.stemma.autograd;

import dev.stemma.tensor.Tensor;
import dev.stemma.tensor.spi.Dropout;
import dev.stemma.tensor.spi.Normalized;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Layer normalisation (Ba, Kiros and Hinton, 2016), and its variant without centring. */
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
    Check check = step.check("addNorm", x, residual, gain, bias);
    check.matrix(gain, 1, x.columns(), x).matrix(bias, 1, x.columns(), x).sameShape(x, residual);
    Tape tape = step.tape();
    Dropout mask = step.nextDropout(check, x, dropout);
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
          Tensor dResidual =
              residual != null && tape.tracks(residual) ? step.emptyLike(residual) : null;
          boolean learns = tape.tracks(gain, bias);
          step.backend()
              .addNormBackward(
                  dY,
                  kept,
                  gain,
                  mask,
                  dX,
                  dResidual,
                  learns ? tape.gradient(gain) : null,
                  learns ? tape.gradient(bias) : null);
          tape.accumulate(x, dX);
          if (residual != null && dResidual != null) {
            tape.accumulate(residual, dResidual);
          }
        };
    return tape.record(y, backward, x, residual, gain, bias);
  }

  /** x / √(mean(x²) + epsilon) · gain, row by row (Zhang and Sennrich, 2019). */
  public static Tensor rmsNorm(Step step, Tensor x, Tensor gain, float epsilon) {
    step.check("rmsNorm", x, gain).matrix(gain, 1, x.columns(), x);
    Tensor meanSquares = Reductions.mean(step, Elementwise.multiply(step, x, x), -1);
    Tensor roots = Elementwise.sqrt(step, Elementwise.add(step, meanSquares, epsilon));
    return Elementwise.multiply(step, Elementwise.divide(step, x, roots), gain);
  }
}
