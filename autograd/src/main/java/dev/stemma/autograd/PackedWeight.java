package dev.stemma.autograd;

import dev.stemma.tensor.DeviceOptions.Precision;
import dev.stemma.tensor.ElementType;
import dev.stemma.tensor.Scope;
import dev.stemma.tensor.Tensor;
import dev.stemma.tensor.spi.Backend;
import dev.stemma.tensor.spi.PackedMatrix;
import dev.stemma.tensor.spi.Strided;
import dev.stemma.tensor.spi.Unary;
import org.jspecify.annotations.Nullable;

/** A weight that no longer changes, in the layout that its device multiplies by fastest. */
public final class PackedWeight {
  private static final int UNPACKED_AT_ONCE = 256;

  private final int outputs;
  private final int inputs;
  private final PackedMatrix packed;
  private final boolean isExact;

  /** Packs a weight [outputs, inputs] into memory of the scope. */
  public PackedWeight(Scope scope, Tensor weight) {
    this(scope, weight, Backend.of(scope.device()).arithmetic());
  }

  /** Packs it for products in this arithmetic, which it keeps in any step. */
  public PackedWeight(Scope scope, Tensor weight, Precision arithmetic) {
    Backend device = Backend.of(scope.device()).withArithmetic(arithmetic);
    ElementType type = weight.type();
    new Check("PackedWeight", scope.device())
        .typed(weight, type)
        .require(type != ElementType.I32, "takes no indices");
    this.outputs = weight.rows();
    this.inputs = weight.columns();
    if (type == ElementType.F32 || (type == ElementType.I8 && device.hasInt8())) {
      this.packed = device.pack(scope, weight);
    } else {
      Tensor wide = scope.empty(weight.shape());
      device.dequantize(weight, null, wide);
      this.packed = device.pack(scope, wide);
      if (!packed.memory().equals(wide)) {
        scope.release(wide);
      }
    }
    this.isExact =
        !packed.memory().equals(weight)
            && (packed.format() == Precision.FP32
                || (packed.format() == Precision.BF16 && type == ElementType.BF16));
  }

  /** That of its elements and its products: any but AUTO. */
  public Precision format() {
    return packed.format();
  }

  /** Whether this holds all that the weight did, in memory of its own. The weight may then go. */
  public boolean isExact() {
    return isExact;
  }

  /** Writes the weight to an fp32 tensor [outputs, inputs], by multiplying unit vectors with it. */
  public void unpack(Tensor weight) {
    new Check("unpack", packed.memory().device())
        .typed(weight, ElementType.F32)
        .matrix(weight, outputs, inputs, packed.format());
    Backend device = Backend.of(weight.device()).withArithmetic(Precision.FP32);
    for (int first = 0; first < inputs; first += UNPACKED_AT_ONCE) {
      try (Scope scope = device.scope()) {
        int count = Math.min(UNPACKED_AT_ONCE, inputs - first);
        Tensor units = scope.filled(0, count, inputs);
        Tensor columns = scope.empty(count, outputs);
        device.copy(
            new Strided(scope.filled(1, 1), 0, 0, 0),
            new Strided(units, first, inputs + 1, 0),
            count,
            1);
        device.packedLinear(units, packed, null, Unary.IDENTITY, columns);
        device.copy(
            Strided.columnsOf(columns, 0),
            Strided.columnsOf(weight, first).transposed(),
            count,
            outputs);
      }
    }
  }

  /** As {@link Products#linear}, for inference only. */
  public Tensor linear(Step step, Tensor x, @Nullable Tensor bias, Activation activation) {
    step.check("linear", x);
    return linear(step, x, bias, activation, ElementType.F32);
  }

  /** As {@link Var#linear}, for inference only. */
  public Var linear(Var x, @Nullable Tensor bias) {
    Deferred.Weight layer =
        (in, shift, f, mask, type) ->
            Elementwise.dropout(x.step(), linear(x.step(), in, shift, f, type), mask);
    return Deferred.linear(x, layer, null, outputs, inputs, bias);
  }

  private Tensor linear(
      Step step, Tensor x, @Nullable Tensor bias, Activation activation, ElementType type) {
    step.check("linear")
        .typed(packed.memory(), packed.memory().type())
        .require(!step.isTraining(), "has no backward pass with a packed weight");
    Tensor y = Products.linearOutput(step, x, outputs, inputs, bias, type);
    step.backend()
        .packedLinear(
            step.operand(x), packed, bias == null ? null : step.widened(bias), activation.fused, y);
    return y;
  }
}
