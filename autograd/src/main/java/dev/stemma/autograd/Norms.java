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
    step.check("addNorm", x);
    return addNorm(step, Intermediate.of(x), dropout, residual, gain, bias, epsilon);
  }

  /** The same for the result of a fused operation. */
  public static Tensor addNorm(
      Step step,
      Intermediate input,
      float dropout,
      @Nullable Tensor residual,
      Tensor gain,
      Tensor bias,
      float epsilon) {
    Dropout mask = step.nextDropout(step.check("addNorm"), input.values, dropout);
    return addNorm(step, input, mask, residual, gain, bias, epsilon);
  }

  static Tensor addNorm(
      Step step,
      Intermediate input,
      Dropout mask,
      @Nullable Tensor residual,
      Tensor gain,
      Tensor bias,
      float epsilon) {
    Tensor x = input.take(step);
    Check check = step.check("addNorm", residual, gain, bias);
    check.matrix(gain, 1, x.columns(), x).matrix(bias, 1, x.columns(), x).sameShape(x, residual);
    Tape tape = step.tape();
    Tensor y = step.empty(x.shape());
    if (!tape.tracks(x, input.bias, residual, gain, bias)) {
      step.backend().biasAddNorm(x, input.bias, mask, residual, gain, bias, epsilon, null, y);
      return y;
    }
    Normalized kept = new Normalized(step.emptyLike(y), step.empty(x.rows()));
    step.backend().biasAddNorm(x, input.bias, mask, residual, gain, bias, epsilon, kept, y);
    Consumer<Tensor> backward =
        dY -> {
          Tensor dX = step.emptyLike(x);
          Tensor dResidual =
              residual != null && tape.tracks(residual) ? step.emptyLike(residual) : null;
          boolean learns = tape.tracks(gain, bias);
          step.backend()
              .biasAddNormBackward(
                  dY,
                  kept,
                  gain,
                  mask,
                  dX,
                  input.biasGradient(step),
                  dResidual,
                  learns ? tape.gradient(gain) : null,
                  learns ? tape.gradient(bias) : null);
          tape.accumulate(x, dX);
          if (residual != null && dResidual != null) {
            tape.accumulate(residual, dResidual);
          }
        };
    return tape.record(y, backward, x, input.bias, residual, gain, bias);
  }

  /** x / √(mean(x²) + epsilon) · gain, row by row (Zhang and Sennrich, 2019). */
  public static Tensor rmsNorm(Step step, Tensor x, Tensor gain, float epsilon) {
    step.check("rmsNorm", x, gain).matrix(gain, 1, x.columns(), x);
    Tensor meanSquares = Reductions.mean(step, Elementwise.multiply(step, x, x), -1);
    Tensor roots = Elementwise.sqrt(step, Elementwise.add(step, meanSquares, epsilon));
    return Elementwise.multiply(step, Elementwise.divide(step, x, roots), gain);
  }
}
