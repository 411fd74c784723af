package dev.stemma.autograd;

import dev.stemma.tensor.Formula;
import dev.stemma.tensor.Tensor;
import dev.stemma.tensor.spi.View;
import java.util.function.Consumer;

/**
 * Rotary positions (Su et al., 2021): within each head, columns c and c + size / 2 are turned by
 * the angle {@code position / base^(2c / size)}. Make it once in a step, for all layers.
 */
public final class Rotary {
  /** Of an element, its cosine, the element that it turns with, its sine, and 1 or -1. */
  private static final Formula TURN =
      Formula.of(
          "rotate", 5, x -> x.get(0).mul(x.get(1)).add(x.get(2).mul(x.get(3)).mul(x.get(4))));

  private final int heads;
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
    this.heads = heads;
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
    cosines = step.scope().of(cos, positions.length, 1, 2, half);
    sines = step.scope().of(sin, positions.length, 1, 2, half);
  }

  /** Turns queries [positions, heads * headSize], or keys, which may have fewer heads. */
  public Var rotate(Var x) {
    return x.with(rotate(x.step(), x.compact()));
  }

  /** Turns queries or keys [positions, heads * headSize]. */
  public Tensor rotate(Step step, Tensor x) {
    int[] shape = {cosines.size(0), heads, 2 * half};
    int ownHeads = x.columns() / (2 * half);
    boolean divides = ownHeads > 0 && heads % ownHeads == 0;
    step.check("rotate", x, cosines)
        .matrix(x, shape[0], (divides ? ownHeads : heads) * 2 * half, shape);
    Tensor y = step.staysNarrow(x) ? step.emptyLike(x) : step.empty(x.shape());
    step.backend().map(TURN.with(1), halves(y), operands(x));
    Consumer<Tensor> backward = // It turns the other way.
        dY ->
            Broadcast.addGradient(step, x, dX -> halves(dX.tensor()), TURN.with(-1), operands(dY));
    return step.tape().record(y, backward, x);
  }

  private View[] operands(Tensor x) {
    View exchanged = halves(x).along(2, 1, 2, -half);
    return new View[] {halves(x), View.of(cosines), exchanged, View.of(sines)};
  }

  private View halves(Tensor x) {
    return View.of(x, cosines.size(0), x.columns() / (2 * half), 2, half);
  }
}
