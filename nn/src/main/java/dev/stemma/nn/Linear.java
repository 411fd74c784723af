package dev.stemma.nn;

import dev.stemma.autograd.Activation;
import dev.stemma.autograd.PackedWeight;
import dev.stemma.autograd.Products;
import dev.stemma.autograd.Step;
import dev.stemma.tensor.Tensor;
import org.jspecify.annotations.Nullable;

/** x · weightᵀ + bias, with PyTorch's names and layout. */
public final class Linear {
  private final Parameter weight;
  private final @Nullable Parameter bias;

  /**
   * Declares {@code weight} [outputs, inputs], and {@code bias} [outputs], which starts at zero.
   */
  public Linear(Names names, int inputs, int outputs, Initializer initializer) {
    this(
        names.weight("weight", initializer, outputs, inputs),
        names.bias("bias", Initializer.zeros(), outputs));
  }

  private Linear(Parameter weight, @Nullable Parameter bias) {
    this.weight = weight;
    this.bias = bias;
  }

  /** Declares only {@code weight} [outputs, inputs]. */
  public static Linear withoutBias(Names names, int inputs, int outputs, Initializer initializer) {
    return new Linear(names.weight("weight", initializer, outputs, inputs), null);
  }

  /** [n, inputs] to [n, outputs]. */
  public Tensor apply(Step step, Tensor x) {
    return apply(step, x, Activation.NONE);
  }

  /** With an activation, which costs no further pass over the result. */
  public Tensor apply(Step step, Tensor x, Activation activation) {
    Tensor shift = bias == null ? null : bias.in(step);
    PackedWeight packed = weight.packed();
    return packed == null
        ? Products.linear(step, x, weight.in(step), shift, activation)
        : packed.linear(step, x, shift, activation);
  }
}
