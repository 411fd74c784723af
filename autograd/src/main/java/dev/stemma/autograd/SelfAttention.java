package dev.stemma.autograd;

import dev.stemma.tensor.Offsets;
import dev.stemma.tensor.Tensor;

/** The commonest {@link Attention}, in one call: of all to all within each sequence. */
public final class SelfAttention {
  private SelfAttention() {}

  /**
   * What XLNet (Yang et al., 2019) adds to the product of query i and key j before scaling: {@code
   * queries[i] · keys[reach + j - i]} within each head, and {@code segmentScores[i, head]} where
   * the two differ in segment.
   *
   * @param queries [n, width]
   * @param keys [2 * reach + 1, width], where reach is at least the longest length - 1
   * @param segments n indices
   * @param segmentScores [n, heads]
   */
  public record RelativeTerms(Tensor queries, Tensor keys, Tensor segments, Tensor segmentScores) {}

  /**
   * Attends, giving [n, width].
   *
   * @param qkv [n, 3 * width]: all heads' queries, then their keys, then their values
   * @param dropout the share of attention weights that training drops
   */
  public static Tensor attend(Step step, Tensor qkv, Offsets sequences, int heads, float dropout) {
    return Attention.over(sequences, heads).withDropout(dropout).attend(step, qkv);
  }

  /** Attends with relative positions and segments. */
  public static Tensor attend(
      Step step, Tensor qkv, Offsets sequences, int heads, float dropout, RelativeTerms terms) {
    return Attention.over(sequences, heads)
        .withDropout(dropout)
        .withRelative(terms)
        .attend(step, qkv);
  }
}
