package dev.stemma.nn;

import dev.stemma.autograd.Norms;
import dev.stemma.autograd.Step;
import dev.stemma.tensor.Tensor;

/** Divides each row by its root mean square, then scales each column. */
public final class RmsNorm {
  private final Parameter gain;
  private final float epsilon;

  /** Declares {@code weight} [width]. Epsilon is added to the mean square. */
  public RmsNorm(Names names, int width, float epsilon) {
    this.gain = names.bias("weight", Initializer.constant(1), width);
    this.epsilon = epsilon;
  }

  /** [n, width] to [n, width]. */
  public Tensor apply(Step step, Tensor x) {
    return Norms.rmsNorm(step, x, gain.in(step), epsilon);
  }
}
