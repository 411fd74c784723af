package dev.stemma.nn;

import dev.stemma.autograd.Norms;
import dev.stemma.autograd.Step;
import dev.stemma.autograd.Var;
import dev.stemma.tensor.Tensor;
import org.jspecify.annotations.Nullable;

/** Normalises each row, then scales and shifts each column. */
public final class LayerNorm extends Layer implements Transform {
  private final Parameter gain;
  private final @Nullable Parameter bias;
  private final float epsilon;

  /** Has {@code weight} and {@code bias}, both [width], and PyTorch's epsilon of 1e-5. */
  public LayerNorm(int width) {
    this(width, 1e-5f);
  }

  /** With another epsilon, which is added to the variance. */
  public LayerNorm(int width, float epsilon) {
    this(width, epsilon, true);
  }

  /** A norm that is at once {@linkplain Names#add added} under these names. */
  public LayerNorm(Names names, int width, float epsilon) {
    this(width, epsilon);
    names.add(this);
  }

  private LayerNorm(int width, float epsilon, boolean shifts) {
    this.gain = bias("weight", Initializer.constant(1), width);
    this.bias = shifts ? bias("bias", Initializer.zeros(), width) : null;
    this.epsilon = epsilon;
  }

  /** Has only {@code weight} [width]. */
  public static LayerNorm withoutBias(int width, float epsilon) {
    return new LayerNorm(width, epsilon, false);
  }

  /** A norm with no bias that is at once {@linkplain Names#add added} under these names. */
  public static LayerNorm withoutBias(Names names, int width, float epsilon) {
    return names.add(withoutBias(width, epsilon));
  }

  /**
   * [..., width] to [..., width]. A dropout and a sum right before it take no pass of their own.
   */
  @Override
  public Var forward(Var x) {
    return x.layerNorm(gain.in(x), x.with(shift(x.step())), epsilon);
  }

  /** {@link #forward} on a tensor. */
  public Tensor apply(Step step, Tensor x) {
    return forward(Var.of(step, x)).tensor();
  }

  /** Normalises dropout(x) + residual, as each half of a transformer layer does at its end. */
  public Tensor apply(Step step, Tensor x, float dropout, Tensor residual) {
    return Norms.addNorm(step, x, dropout, residual, gain.in(step), shift(step), epsilon);
  }

  private Tensor shift(Step step) {
    return bias == null ? step.scope().filled(0, gain.stackedShape()) : bias.in(step);
  }
}
