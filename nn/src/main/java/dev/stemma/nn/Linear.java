package dev.stemma.nn;

import dev.stemma.autograd.Activation;
import dev.stemma.autograd.Elementwise;
import dev.stemma.autograd.Intermediate;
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
        declared(names, inputs, outputs, initializer),
        names.bias("bias", Initializer.zeros(), outputs));
  }

  private Linear(Parameter weight, @Nullable Parameter bias) {
    this.weight = weight;
    this.bias = bias;
  }

  /** Declares only {@code weight} [outputs, inputs]. */
  public static Linear withoutBias(Names names, int inputs, int outputs, Initializer initializer) {
    return new Linear(declared(names, inputs, outputs, initializer), null);
  }

  /**
   * A layer with no bias, whose weight [outputs, inputs] is declared elsewhere, as a language
   * model's last layer shares its embeddings. The gradients of both uses add up.
   */
  public static Linear tiedTo(Parameter weight) {
    weight.isLinear = false; // Merging an adapter would change the other use too.
    return new Linear(weight, null);
  }

  /** The weight [outputs, inputs]. */
  public Parameter weight() {
    return weight;
  }

  /** [n, inputs] to [n, outputs]. */
  public Tensor apply(Step step, Tensor x) {
    return apply(step, x, Activation.NONE);
  }

  /** With an activation, which costs no further pass over the result. */
  public Tensor apply(Step step, Tensor x, Activation activation) {
    if (weight.adapter == null) {
      return unadapted(step, x, activation);
    }
    Tensor sums =
        Elementwise.add(step, unadapted(step, x, Activation.NONE), weight.adapter.apply(step, x));
    return activation == Activation.NONE ? sums : Elementwise.activate(step, sums, activation);
  }

  /** Between two fused operations, where a GPU moves half the bytes. */
  public Intermediate apply(Step step, Intermediate x) {
    return apply(step, x, Activation.NONE);
  }

  /** The same with an activation. */
  public Intermediate apply(Step step, Intermediate x, Activation activation) {
    if (weight.adapter != null) {
      return Intermediate.of(apply(step, x.toTensor(step), activation));
    }
    Tensor shift = bias == null ? null : bias.in(step);
    PackedWeight packed = step.isTraining() ? null : weight.packed();
    return packed == null
        ? Products.linear(step, x, weight.in(step), shift, activation)
        : packed.linear(step, x, shift, activation);
  }

  private Tensor unadapted(Step step, Tensor x, Activation activation) {
    Tensor shift = bias == null ? null : bias.in(step);
    PackedWeight packed = step.isTraining() ? null : weight.packed();
    return packed == null
        ? Products.linear(step, x, weight.in(step), shift, activation)
        : packed.linear(step, x, shift, activation);
  }

  private static Parameter declared(Names names, int inputs, int outputs, Initializer initializer) {
    Parameter weight = names.weight("weight", initializer, outputs, inputs);
    weight.isLinear = true;
    return weight;
  }
}
