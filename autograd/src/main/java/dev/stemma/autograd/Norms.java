package dev.stemma.autograd;

import dev.stemma.tensor.Formula;
import dev.stemma.tensor.Tensor;
import dev.stemma.tensor.spi.Dropout;
import dev.stemma.tensor.spi.Normalized;
import dev.stemma.tensor.spi.Reduction;
import dev.stemma.tensor.spi.View;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Layer normalisation (Ba, Kiros and Hinton, 2016), and its variant without centring. */
public final class Norms {
  private static final Formula SQUARE = Formula.of("square", x -> x.mul(x));
  private static final Formula PRODUCT =
      Formula.of("product", 3, x -> x.get(0).mul(x.get(1)).mul(x.get(2)));

  /** Of a row's sum of squares, its width and epsilon: its scale. */
  private static final Formula INVERSE_ROOT =
      Formula.of(
          "rmsNorm's scale", 3, x -> x.get(0).div(x.get(1)).add(x.get(2)).sqrt().reciprocal());

  /** Of a row's sum of x · gain · dY, its scale and its width. */
  private static final Formula ALONG =
      Formula.of(
          "rmsNorm's idle share", 3, x -> x.get(0).mul(x.get(1)).mul(x.get(1)).div(x.get(2)));

  /** Of dY, the gain, x, that share and the scale. */
  private static final Formula D_RMS_NORM =
      Formula.of(
          "rmsNorm's gradient",
          5,
          x -> x.get(0).mul(x.get(1)).sub(x.get(2).mul(x.get(3))).mul(x.get(4)));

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
    Dropout mask = step.nextDropout(step.check("addNorm"), x, dropout);
    return addNorm(step, Biased.of(x), mask, residual, gain, bias, epsilon);
  }

  static Tensor addNorm(
      Step step,
      Biased input,
      Dropout mask,
      @Nullable Tensor summand,
      Tensor scale,
      Tensor shift,
      float epsilon) {
    Check check = step.check("addNorm", input.values(), summand, scale, shift);
    Tensor x = step.operand(input.values());
    Tensor residual = summand == null ? null : step.widened(summand);
    Tensor gain = step.widened(scale);
    Tensor bias = step.widened(shift);
    check.matrix(gain, 1, x.columns(), x).matrix(bias, 1, x.columns(), x).sameShape(x, residual);
    Tape tape = step.tape();
    Tensor y = step.empty(x.shape());
    if (!tape.tracks(x, input.bias(), residual, gain, bias)) {
      step.backend().addNorm(x, input.bias(), mask, residual, gain, bias, epsilon, null, y);
      return y;
    }
    Normalized kept = new Normalized(step.emptyLike(y), step.empty(x.rows()));
    step.backend().addNorm(x, input.bias(), mask, residual, gain, bias, epsilon, kept, y);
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
                  input.biasGradient(step),
                  dResidual,
                  learns ? tape.gradient(gain) : null,
                  learns ? tape.gradient(bias) : null);
          tape.accumulate(x, dX);
          if (residual != null && dResidual != null) {
            tape.accumulate(residual, dResidual);
          }
        };
    return tape.record(y, backward, x, input.bias(), residual, gain, bias);
  }

  /** x / √(mean(x²) + epsilon) · gain, row by row (Zhang and Sennrich, 2019). */
  public static Tensor rmsNorm(Step step, Tensor x, Tensor gain, float epsilon) {
    step.check("rmsNorm", x, gain).matrix(gain, 1, x.columns(), x);
    int[] rows = Axes.withColumns(x, 1);
    View in = View.of(x);
    View gains = View.of(gain, x.columns());
    Tensor squares = Broadcast.reduce(step, Reduction.SUM, SQUARE, rows, in);
    View scales =
        View.of(
            Broadcast.map(step, INVERSE_ROOT.with(x.columns(), epsilon), rows, View.of(squares)));
    Tensor y = Broadcast.map(step, PRODUCT, x.shape(), in, scales, gains);
    Consumer<Tensor> backward =
        dY -> {
          View dOut = View.of(dY);
          Broadcast.addGradient(step, gain, PRODUCT, in, scales, dOut);
          if (step.tape().tracks(x)) {
            // Moving along the row itself changes nothing: take that out.
            Tensor dots = Broadcast.reduce(step, Reduction.SUM, PRODUCT, rows, in, gains, dOut);
            Tensor along =
                Broadcast.map(step, ALONG.with(x.columns()), rows, View.of(dots), scales);
            Broadcast.addGradient(step, x, D_RMS_NORM, dOut, gains, in, View.of(along), scales);
          }
        };
    return step.tape().record(y, backward, x, gain);
  }
}
