package dev.stemma.kernels.internal.cuda;

import dev.stemma.tensor.ElementType;
import dev.stemma.tensor.Scope;
import dev.stemma.tensor.Tensor;
import dev.stemma.tensor.internal.reference.ReferenceDevice;
import dev.stemma.tensor.spi.AttentionInputs;
import dev.stemma.tensor.spi.Backend;
import dev.stemma.tensor.spi.Binary;

/**
 * The reference device, but rounding to bf16 wherever the CUDA device does. So what is left between
 * the two is the order of sums, and now and then a value that falls on the other side of a tie.
 */
public final class RoundingReference extends ReferenceDevice {
  private final Backend exact = new ReferenceDevice();

  static float rounded(double value) {
    int bits = Float.floatToIntBits((float) value);
    return Float.intBitsToFloat((bits + 0x7fff + (bits >>> 16 & 1)) & 0xffff0000);
  }

  static float[] rounded(Tensor x) {
    float[] elements = x.toArray();
    for (int i = 0; i < elements.length; i++) {
      elements[i] = rounded(elements[i]);
    }
    return elements;
  }

  @Override
  public String name() {
    return "rounding reference";
  }

  @Override
  public String description() {
    return name();
  }

  @Override
  public ElementType activationType() {
    return ElementType.BF16;
  }

  @Override
  public void matmul(
      Tensor a, boolean transposeA, Tensor b, boolean transposeB, Tensor c, boolean add) {
    try (Scope scope = scope()) {

      exact.matmul(
          scope.of(rounded(a), a.shape()),
          transposeA,
          scope.of(rounded(b), b.shape()),
          transposeB,
          c,
          add);
    }
  }

  @Override
  public void attention(AttentionInputs inputs, Tensor qkvBias, Tensor y, Tensor logSums) {
    try (Scope scope = scope()) {
      new RoundedAttention(biased(scope, inputs, qkvBias)).forward(y, logSums);
    }
  }

  @Override
  public void attentionBackward(
      AttentionInputs inputs,
      Tensor qkvBias,
      Tensor y,
      Tensor logSums,
      Tensor dY,
      AttentionInputs.Gradients gradients) {
    try (Scope scope = scope()) {
      new RoundedAttention(biased(scope, inputs, qkvBias)).backward(y, logSums, dY, gradients);
    }
  }

  private AttentionInputs biased(Scope scope, AttentionInputs inputs, Tensor qkvBias) {
    if (qkvBias == null) {
      return inputs;
    }
    Tensor sums = scope.empty(inputs.q().tensor().shape());
    binary(Binary.ADD, inputs.q().tensor(), qkvBias, sums);
    return inputs.within(sums);
  }

  @Override
  public void groupedDots(Tensor left, Tensor right, Tensor scores) {
    exact.groupedDots(left, right, scores);
  }

  @Override
  public void groupedDotsBackward(
      Tensor left, Tensor right, Tensor dScores, Tensor dLeft, Tensor dRight) {
    exact.groupedDotsBackward(left, right, dScores, dLeft, dRight);
  }
}
