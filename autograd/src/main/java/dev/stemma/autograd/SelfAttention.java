package dev.stemma.autograd;

import dev.stemma.tensor.ElementType;
import dev.stemma.tensor.Offsets;
import dev.stemma.tensor.Tensor;
import dev.stemma.tensor.spi.AttentionInputs;
import java.util.function.Consumer;

/** Scaled dot-product attention (Vaswani et al., 2017) within each sequence of a packed batch. */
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
    return attend(
        step, new AttentionInputs(qkv, sequences, heads, step.nextDropout(dropout), null));
  }

  /** Attends with relative positions and segments. */
  public static Tensor attend(
      Step step, Tensor qkv, Offsets sequences, int heads, float dropout, RelativeTerms terms) {
    int width = qkv.columns() / 3;
    int reach = Math.max(terms.keys.rows() / 2, sequences.longest() - 1);
    Checks.matrix(terms.queries, qkv.rows(), width);
    Checks.matrix(terms.keys, 2 * reach + 1, width);
    Checks.matrix(terms.segmentScores, qkv.rows(), heads);
    Checks.require(
        terms.segments.type() == ElementType.I32 && terms.segments.size() == qkv.rows(),
        "Expected a segment index for each row of %s, not %s",
        qkv,
        terms.segments);
    var relative =
        new AttentionInputs.Relative(
            terms.queries, terms.keys, terms.segments, terms.segmentScores);
    return attend(
        step, new AttentionInputs(qkv, sequences, heads, step.nextDropout(dropout), relative));
  }

  private static Tensor attend(Step step, AttentionInputs inputs) {
    Tensor qkv = inputs.qkv();
    Checks.require(inputs.heads() > 0, "Attention needs a head");
    Checks.matrix(qkv, inputs.sequences().total(), 3 * inputs.heads() * inputs.headSize());
    Tensor y = step.empty(qkv.rows(), inputs.width());
    Tensor logSums = step.empty(qkv.rows(), inputs.heads());
    step.backend().attention(inputs, y, logSums);

    Consumer<Tensor> backward = dY -> backward(step, inputs, y, logSums, dY);
    AttentionInputs.Relative terms = inputs.relative();
    return terms == null
        ? step.tape().record(y, backward, qkv)
        : step.tape()
            .record(y, backward, qkv, terms.queries(), terms.keys(), terms.segmentScores());
  }

  private static void backward(
      Step step, AttentionInputs inputs, Tensor y, Tensor logSums, Tensor dY) {
    Tape tape = step.tape();
    Tensor dQkv = step.emptyLike(inputs.qkv());
    AttentionInputs.Relative terms = inputs.relative();
    if (terms == null) {
      step.backend().attentionBackward(inputs, y, logSums, dY, dQkv, null);
    } else {
      var dTerms =
          new AttentionInputs.RelativeGradients(
              step.emptyLike(terms.queries()),
              step.emptyLike(terms.keys()),
              step.emptyLike(terms.segmentScores()));
      step.backend().attentionBackward(inputs, y, logSums, dY, dQkv, dTerms);
      tape.accumulate(terms.queries(), dTerms.queries());
      tape.accumulate(terms.keys(), dTerms.keys());
      tape.accumulate(terms.segmentScores(), dTerms.segmentScores());
    }
    tape.accumulate(inputs.qkv(), dQkv);
  }
}
