package dev.stemma.tensor.spi;

import dev.stemma.tensor.Offsets;
import dev.stemma.tensor.Tensor;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * The inputs of attention over packed sequences. For one head, a query i and a key j of the same
 * sequence, the weight of j is the softmax over j of {@code scale * (q[i] · k[j] + relative terms)
 * + bias}, times its dropout factor.
 *
 * <p>The dropout index of that weight is the query's row index + {@code head * HEAD_STEP + j}. A
 * row without an index has {@code row * POSITION_STEP}.
 *
 * @param q [queries.total, heads * headSize]: columns of a tensor, from a multiple of headSize on
 * @param k [keys.total, heads * headSize], likewise, as is v
 * @param scale above zero
 * @param before with {@code after}: how far a query sees from its {@link #position}. Every query
 *     sees a key, and neither is above the longest length of queries and of keys together.
 * @param bias [queries.total, heads, keys.longest]
 * @param relative only where there is no bias, and the keys have the queries' lengths
 */
public record AttentionInputs(
    Strided q,
    Strided k,
    Strided v,
    int heads,
    int headSize,
    Offsets queries,
    Offsets keys,
    float scale,
    int before,
    int after,
    @Nullable Tensor bias,
    @Nullable Relative relative,
    Dropout dropout) {
  /**
   * Relative positions (Shaw et al., 2018) and segments: {@code queries[i] · keys[reach() + j - i]}
   * within each head, plus {@code segmentScores[i, head]} where i and j differ in segment.
   *
   * @param queries [n, width], of the type of q, as the keys are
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

  /**
   * Where the gradients of {@link Relative}'s tensors go, shaped as those are. That of the keys is
   * F32.
   */
  public record RelativeGradients(Tensor queries, Tensor keys, Tensor segmentScores) {}

  /**
   * Where the gradients go, laid out as the inputs are. Together q, k and v cover their tensors.
   * The bias's is given if it is wanted, and the relative terms' if there are any.
   */
  public record Gradients(
      Strided q,
      Strided k,
      Strided v,
      @Nullable Tensor bias,
      @Nullable RelativeGradients relative) {
    /** The counterpart of {@link AttentionInputs#ofQkv}. */
    public static Gradients ofQkv(Tensor dQkv, @Nullable RelativeGradients relative) {
      return new Gradients(third(dQkv, 0), third(dQkv, 1), third(dQkv, 2), null, relative);
    }

    /** Zeroes what a kernel only adds to or writes in part: the bias and the relative keys. */
    public void clearSums(Backend device) {
      if (bias != null) {
        device.fill(bias, 0);
      }
      if (relative != null) {
        device.fill(relative.keys(), 0);
      }
    }
  }

  /**
   * Self-attention of all to all, on [n, 3 * width]: all heads' queries, then keys, then values.
   */
  public static AttentionInputs ofQkv(
      Tensor qkv, Offsets sequences, int heads, Dropout dropout, @Nullable Relative relative) {
    int size = qkv.columns() / 3 / heads;
    return new AttentionInputs(
        third(qkv, 0),
        third(qkv, 1),
        third(qkv, 2),
        heads,
        size,
        sequences,
        sequences,
        (float) (1 / Math.sqrt(size)),
        sequences.longest(),
        sequences.longest(),
        null,
        relative,
        dropout);
  }

  /** The columns of all heads. */
  public int width() {
    return heads * headSize;
  }

  /** Where a sequence's query stands among its keys: the last query is at the last key. */
  public int position(int sequence, int query) {
    return query + keys.length(sequence) - queries.length(sequence);
  }

  /** Whether a sequence's query sees one of its keys. */
  public boolean sees(int sequence, int query, int key) {
    int distance = key - position(sequence, query);
    return distance >= -before && distance <= after;
  }

  private static Strided third(Tensor qkv, int part) {
    return Strided.columnsOf(qkv, part * qkv.columns() / 3);
  }

  /** These inputs, with q, k and v at their places in another tensor. */
  public AttentionInputs within(Tensor qkv) {
    UnaryOperator<Strided> moved =
        x -> new Strided(qkv, x.first(), x.rowStride(), x.columnStride());
    return new AttentionInputs(
        moved.apply(q),
        moved.apply(k),
        moved.apply(v),
        heads,
        headSize,
        queries,
        keys,
        scale,
        before,
        after,
        bias,
        relative,
        dropout);
  }
}
