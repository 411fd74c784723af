package dev.stemma.autograd;

import dev.stemma.tensor.DeviceOptions.Precision;
import dev.stemma.tensor.ElementType;
import dev.stemma.tensor.Scope;
import dev.stemma.tensor.Tensor;
import dev.stemma.tensor.spi.Backend;
import org.jspecify.annotations.Nullable;

/** A weight that no longer changes, in the layout that its device multiplies by fastest. */
public final class PackedWeight {
  private final int outputs;
  private final int inputs;
  private final Tensor packed;

  /** Packs a weight [outputs, inputs] into memory of the scope. */
  public PackedWeight(Scope scope, Tensor weight) {
    this(scope, weight, Backend.of(scope.device()).arithmetic());
  }

  /** Packs it for products in this arithmetic, which it keeps in any step. */
  public PackedWeight(Scope scope, Tensor weight, Precision arithmetic) {
    boolean stored = weight.type() == ElementType.I8 && Backend.of(scope.device()).hasInt8();
    new Check("PackedWeight", scope.device())
        .typed(weight, stored ? ElementType.I8 : ElementType.F32);
    this.outputs = weight.rows();
    this.inputs = weight.columns();
    this.packed = Backend.of(scope.device()).withArithmetic(arithmetic).pack(scope, weight);
  }

  /** As {@link Products#linear}, for inference only. */
  public Tensor linear(Step step, Tensor x, @Nullable Tensor bias, Activation activation) {
    step.check("linear", x);
    return linear(step, x, bias, activation, ElementType.F32);
  }

  /** The same between two fused operations. */
  public Intermediate linear(
      Step step, Intermediate x, @Nullable Tensor bias, Activation activation) {
    Intermediate.Layer layer = (in, shift, f, type) -> linear(step, in, shift, f, type);
    return x.through(step, layer, outputs, bias, activation);
  }

  /** As {@link Var#linear}, for inference only. */
  public Var linear(Var x, @Nullable Tensor bias) {
    Intermediate.Layer layer = (in, shift, f, type) -> linear(x.step(), in, shift, f, type);
    return Deferred.linear(x, layer, outputs, inputs, bias);
  }

  private Tensor linear(
      Step step, Tensor x, @Nullable Tensor bias, Activation activation, ElementType type) {
    step.check("linear")
        .typed(packed, packed.type())
        .require(!step.isTraining(), "has no backward pass with a packed weight");
    Tensor y = Products.linearOutput(step, x, outputs, inputs, bias, type);
    step.backend().linear(x, packed, bias, activation.fused, null, y);
    return activation.afterFused(step, y);
  }
}
