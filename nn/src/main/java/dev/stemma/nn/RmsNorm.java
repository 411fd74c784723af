package dev.stemma.nn;

import dev.stemma.autograd.Step;
import dev.stemma.autograd.Var;
import dev.stemma.tensor.Tensor;

/** Divides each row by its root mean square, then scales each column. */
public final class RmsNorm extends Layer implements Transform {
  private final Parameter gain;
  private final float epsilon;

  /** Has {@code weight} [width]. Epsilon is added to the mean square. */
  public RmsNorm(int width, float epsilon) {
    this.gain = bias("weight", Initializer.constant(1), width);
    this.epsilon = epsilon;
  }

  /** A norm that is at once {@linkplain Names#add added} under these names. */
  public RmsNorm(Names names, int width, float epsilon) {
    this(width, epsilon);
    names.add(this);
  }

  /** [..., width] to [..., width]. */
  @Override
  public Var forward(Var x) {
    return x.rmsNorm(gain.in(x), epsilon);
  }

  /** {@link #forward} on a tensor. */
  public Tensor apply(Step step, Tensor x) {
    return forward(Var.of(step, x)).tensor();
  }
}
