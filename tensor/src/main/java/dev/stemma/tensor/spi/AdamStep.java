package dev.stemma.tensor.spi;

import dev.stemma.tensor.Tensor;

/**
 * The numbers of one AdamW update, which is PyTorch's after {@code clip_grad_norm_}:
 *
 * <pre>
 * g = gradient * clipFactor(squaredNorm)
 * m = beta1 * m + (1 - beta1) * g
 * v = beta2 * v + (1 - beta2) * g * g
 * w = w * shrink() - stepSize() * m / (√v * secondCorrection() + epsilon)
 * </pre>
 *
 * @param step counted from 1
 */
public record AdamStep(
    float rate, float beta1, float beta2, float epsilon, float decay, float maxNorm, long step) {

  /** Four tensors of one shape. */
  public record State(
      Tensor weights, Tensor gradients, Tensor firstMoments, Tensor secondMoments) {}

  /** What brings gradients of this squared norm down to {@code maxNorm}, or 1. */
  public float clipFactor(float squaredNorm) {
    return Math.min(1, maxNorm / ((float) Math.sqrt(squaredNorm) + 1e-6f));
  }

  /** What weight decay multiplies the weights by. */
  public float shrink() {
    return 1 - rate * decay;
  }

  /** The rate, over the bias correction of the first moments. */
  public float stepSize() {
    return (float) (rate / (1 - StrictMath.pow(beta1, (double) step)));
  }

  /** The root of the bias correction of the second moments, inverted. */
  public float secondCorrection() {
    return (float) (1 / Math.sqrt(1 - StrictMath.pow(beta2, (double) step)));
  }
}
