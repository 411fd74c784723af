package dev.stemma.autograd;

import dev.stemma.tensor.Tensor;
import dev.stemma.tensor.spi.Backend;
import dev.stemma.tensor.spi.Binary;
import dev.stemma.tensor.spi.Strided;

/**
 * Rotary positions (Su et al., 2021): within each head, columns c and c + size / 2 are turned by
 * the angle {@code position / base^(2c / size)}. Make it once in a step, for all layers.
 */
public final class Rotary {
  private final int half;
  private final Tensor cosines;
  private final Tensor sines; // Negated in the first half of each head.

  /** For rows at these positions, of {@code heads * headSize} columns. The usual base is 10,000. */
  public Rotary(Step step, int[] positions, int heads, int headSize, double base) {
    step.check("Rotary")
        .require(
            positions.length > 0 && heads > 0 && headSize > 0 && headSize % 2 == 0 && base > 0,
            "needs positions, heads of an even size and a base, not %s, %s of %s and %s",
            positions.length,
            heads,
            headSize,
            base);
    half = headSize / 2;
    float[] cos = new float[Math.multiplyExact(positions.length, headSize)];
    float[] sin = new float[cos.length];
    for (int c = 0; c < half; c++) {
      // Rounded to 32 bits where PyTorch rounds, since a late position multiplies the difference.
      float frequency = 1 / (float) Math.pow(base, 2f * c / headSize);
      for (int row = 0, at = c; row < positions.length; row++, at += headSize) {
        float angle = positions[row] * frequency;
        cos[at] = (float) Math.cos(angle);
        cos[at + half] = cos[at];
        sin[at + half] = (float) Math.sin(angle);
        sin[at] = -sin[at + half];
      }
    }
    int[] shape = {positions.length, heads, headSize};
    cosines = Axes.expanded(step, step.scope().of(cos, positions.length, 1, headSize), shape);
    sines = Axes.expanded(step, step.scope().of(sin, positions.length, 1, headSize), shape);
  }

  /** Turns queries or keys [positions, heads * headSize]. */
  public Var rotate(Var x) {
    return x.with(rotate(x.step(), x.tensor()));
  }

  /** Turns queries or keys [positions, heads * headSize]. */
  public Tensor rotate(Step step, Tensor x) {
    step.check("rotate", x, cosines)
        .matrix(x, cosines.size(0), cosines.size(1) * 2 * half, cosines.shape());
    return step.tape()
        .record(
            turned(step, x, Binary.ADD),
            dY -> step.tape().accumulate(x, turned(step, dY, Binary.SUBTRACT)),
            x);
  }

  /**
   * x · cos ± (x with each head's halves exchanged) · sin. The backward pass turns the other way.
   */
  private Tensor turned(Step step, Tensor x, Binary sign) {
    Backend device = step.backend();
    Tensor y = step.emptyLike(x);
    Tensor exchanged = step.emptyLike(x);
    device.copy(
        new Strided(x, half, 2 * half, -half, 1),
        new Strided(exchanged, 0, 2 * half, half, 1),
        cosines.rows(),
        2,
        half);
    device.binary(Binary.MULTIPLY, exchanged, sines.region(0, x.shape()), exchanged);
    device.binary(Binary.MULTIPLY, x, cosines.region(0, x.shape()), y);
    device.binary(sign, y, exchanged, y);
    step.scope().release(exchanged);
    return y;
  }
}
