package dev.stemma.nn;

import dev.stemma.autograd.Intermediate;
import dev.stemma.autograd.Norms;
import dev.stemma.autograd.Step;
import dev.stemma.tensor.Tensor;
import org.jspecify.annotations.Nullable;

/** Normalises each row, then scales and shifts each column. */
public final class LayerNorm {
  private final Parameter gain;
  private final @Nullable Parameter bias;
  private final float epsilon;

  /** Declares {@code weight} and {@code bias}, both [width]. Epsilon is added to the variance. */
  public LayerNorm(Names names, int width, float epsilon) {
    this(names, width, epsilon, true);
  }

  private LayerNorm(Names names, int width, float epsilon, boolean shifts) {
    this.gain = names.bias("weight", Initializer.constant(1), width);
    this.bias = shifts ? names.bias("bias", Initializer.zeros(), width) : null;
    this.epsilon = epsilon;
  }

  /** Declares only {@code weight} [width]. */
  public static LayerNorm withoutBias(Names names, int width, float epsilon) {
    return new LayerNorm(names, width, epsilon, false);
  }

  /** [n, width] to [n, width]. */
  public Tensor apply(Step step, Tensor x) {
    return Norms.addNorm(step, x, 0, null, gain.in(step), shift(step, x), epsilon);
  }

  /** Normalises dropout(x) + residual, as each half of a transformer layer does at its end. */
  public Tensor apply(Step step, Tensor x, float dropout, Tensor residual) {
    return Norms.addNorm(step, x, dropout, residual, gain.in(step), shift(step, x), epsilon);
  }

  /** The same for the result of a fused operation. */
  public Tensor apply(Step step, Intermediate x, float dropout, Tensor residual) {
    return Norms.addNorm(step, x, dropout, residual, gain.in(step), shift(step, residual), epsilon);
  }

  private Tensor shift(Step step, Tensor x) {
    return bias == null ? step.scope().filled(0, x.columns()) : bias.in(step);
  }
}
