package dev.stemma.nn;

import dev.stemma.autograd.Activation;
import dev.stemma.autograd.PackedWeight;
import dev.stemma.autograd.Step;
import dev.stemma.autograd.Var;
import dev.stemma.tensor.Tensor;
import org.jspecify.annotations.Nullable;

/** x · weightᵀ + bias, with PyTorch's names and layout. */
public final class Linear extends Layer implements Transform {
  private final Parameter weight;
  private final @Nullable Parameter bias;

  /** Has {@code weight} [outputs, inputs] and {@code bias} [outputs], which start as PyTorch's. */
  public Linear(int inputs, int outputs) {
    this(inputs, outputs, Initializer.fanIn(inputs), Initializer.fanIn(inputs));
  }

  /** With other first values for the weight, and a bias that starts at zero. */
  public Linear(int inputs, int outputs, Initializer initializer) {
    this(inputs, outputs, initializer, Initializer.zeros());
  }

  /** A layer that is at once {@linkplain Names#add added} under these names. */
  public Linear(Names names, int inputs, int outputs, Initializer initializer) {
    this(inputs, outputs, initializer);
    names.add(this);
  }

  private Linear(int inputs, int outputs, Initializer ofWeight, @Nullable Initializer ofBias) {
    weight = weight("weight", ofWeight, outputs, inputs);
    weight.isLinear = true;
    bias = ofBias == null ? null : bias("bias", ofBias, outputs);
  }

  private Linear(Parameter shared, boolean shifts) {
    weight = shared;
    weight.isLinear = false; // Merging an adapter would change the other use too.
    member(names -> names.share("weight", shared));
    bias = shifts ? bias("bias", Initializer.zeros(), shared.stackedShape()[0]) : null;
  }

  /** Has only {@code weight} [outputs, inputs], which starts as PyTorch's. */
  public static Linear withoutBias(int inputs, int outputs) {
    return withoutBias(inputs, outputs, Initializer.fanIn(inputs));
  }

  /** Has only {@code weight} [outputs, inputs], with these first values. */
  public static Linear withoutBias(int inputs, int outputs, Initializer initializer) {
    return new Linear(inputs, outputs, initializer, null);
  }

  /** A layer with no bias that is at once {@linkplain Names#add added} under these names. */
  public static Linear withoutBias(Names names, int inputs, int outputs, Initializer initializer) {
    return names.add(withoutBias(inputs, outputs, initializer));
  }

  /**
   * A layer with no bias, whose weight [outputs, inputs] is declared elsewhere, as a language
   * model's last layer shares its embeddings. The gradients of both uses add up.
   */
  public static Linear tiedTo(Parameter weight) {
    return new Linear(weight, false);
  }

  /** As {@link #tiedTo}, with a {@code bias} [outputs] of its own, which starts at zero. */
  public static Linear tiedWithBias(Parameter weight) {
    return new Linear(weight, true);
  }

  /** The weight [outputs, inputs]. */
  public Parameter weight() {
    return weight;
  }

  /** [..., inputs] to [..., outputs]. */
  @Override
  public Var forward(Var x) {
    Var change = weight.adapter == null ? null : weight.adapter.apply(x);
    PackedWeight packed = x.step().isTraining() ? null : weight.packed();
    Var shift = bias == null ? null : bias.in(x);
    Var y =
        packed == null
            ? x.linear(weight.in(x), shift)
            : packed.linear(x, shift == null ? null : shift.tensor());
    return change == null ? y : y.add(change);
  }

  /** {@link #forward} on a tensor. */
  public Tensor apply(Step step, Tensor x) {
    return apply(step, x, Activation.NONE);
  }

  /** {@link #forward} on a tensor, and then an activation. */
  public Tensor apply(Step step, Tensor x, Activation activation) {
    return forward(Var.of(step, x)).activate(activation).tensor();
  }
}
