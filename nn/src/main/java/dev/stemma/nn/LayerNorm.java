package dev.stemma.nn;

import dev.stemma.autograd.Norms;
import dev.stemma.autograd.Step;
import dev.stemma.tensor.Tensor;

/** Normalises each row, then scales and shifts each column. */
public final class LayerNorm {
  private final Parameter gain;
  private final Parameter bias;
  private final float epsilon;

  /** Declares {@code weight} and {@code bias}, both [width]. Epsilon is added to the variance. */
  public LayerNorm(Names names, int width, float epsilon) {
    this.gain = names.bias("weight", Initializer.constant(1), width);
    this.bias = names.bias("bias", Initializer.zeros(), width);
    this.epsilon = epsilon;
  }

  /** [n, width] to [n, width]. */
  public Tensor apply(Step step, Tensor x) {
    return Norms.addNorm(step, x, 0, null, gain.in(step), bias.in(step), epsilon);
  }

  /** Normalises dropout(x) + residual, as each half of a transformer layer does at its end. */
  public Tensor apply(Step step, Tensor x, float dropout, Tensor residual) {
    return Norms.addNorm(step, x, dropout, residual, gain.in(step), bias.in(step), epsilon);
  }
}
