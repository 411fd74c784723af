package dev.stemma.tensor.spi;

import dev.stemma.tensor.Offsets;
import dev.stemma.tensor.Tensor;
import org.jspecify.annotations.Nullable;

/**
 * The inputs of self-attention over packed sequences. For one head, and rows i and j of one
 * sequence, the weight of j for i is the softmax over j of {@code scale() * (q[i] · k[j] + relative
 * terms)}, times its dropout factor.
 *
 * @param qkv [n, 3 * width]: all heads' queries, then their keys, then their values
 */
public record AttentionInputs(
    Tensor qkv, Offsets sequences, int heads, Dropout dropout, @Nullable Relative relative) {

  /**
   * XLNet's terms: {@code queries[i] · keys[reach() + j - i]} within each head, plus {@code
   * segmentScores[i, head]} where i and j differ in segment.
   *
   * @param queries [n, width]
   * @param keys [2 * reach + 1, width], one for each distance; reach ≥ the longest length - 1
   * @param segments I32 [n]
   * @param segmentScores [n, heads]
   */
  public record Relative(Tensor queries, Tensor keys, Tensor segments, Tensor segmentScores) {
    /** The greatest distance that has a key. */
    public int reach() {
      return keys.rows() / 2;
    }
  }

  /** Where the gradients of {@link Relative}'s tensors go, shaped as those are. */
  public record RelativeGradients(Tensor queries, Tensor keys, Tensor segmentScores) {}

  /** The columns of all heads. */
  public int width() {
    return qkv.columns() / 3;
  }

  /** The columns of one head. */
  public int headSize() {
    return width() / heads;
  }

  /** What the products are multiplied by. */
  public float scale() {
    return (float) (1 / Math.sqrt(headSize()));
  }

  /** The dropout index of the weight that a row of the batch gives to its sequence's first key. */
  public int firstDropoutIndex(int row, int head) {
    return (row * heads + head) * sequences.longest();
  }
}
