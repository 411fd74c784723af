package dev.stemma.autograd;

import dev.stemma.tensor.ElementType;
import dev.stemma.tensor.Offsets;
import dev.stemma.tensor.Tensor;
import java.util.function.Consumer;

/** The second half of a biaffine product dᵀ W h. The first half, left = dᵀ W, is a linear layer. */
public final class PairScores {
  private PairScores() {}

  /**
   * Scores all pairs of rows within each sequence: element (i, j) is left[i] · right[the j-th row
   * of i's sequence]. Elements past a sequence's end are so low that softmax gives them zero.
   *
   * @param left [n, size], as is right
   * @return [n, the longest length]
   */
  public static Tensor allPairs(Step step, Tensor left, Tensor right, Offsets sequences) {
    if (left.type() == ElementType.BF16 || right.type() == ElementType.BF16) {
      return allPairs(step, step.widened(left), step.widened(right), sequences);
    }
    step.check("allPairs", left, right).packed(left, sequences).sameShape(left, right);
    Tensor scores = step.empty(left.rows(), sequences.longest());
    step.backend().pairwiseDots(left, right, sequences, scores);
    Consumer<Tensor> backward =
        dScores -> {
          Tensor dLeft = step.emptyLike(left);
          Tensor dRight = step.emptyLike(right);
          step.backend().pairwiseDotsBackward(left, right, sequences, dScores, dLeft, dRight);
          step.tape().accumulate(left, dLeft);
          step.tape().accumulate(right, dRight);
        };
    return step.tape().record(scores, backward, left, right);
  }

  /**
   * Scores all labels for given pairs: element (i, l) is (part l of left[i]) · right[i].
   *
   * @param left [n, labels * size]
   * @param right [n, size]
   * @return [n, labels]
   */
  public static Tensor allLabels(Step step, Tensor left, Tensor right) {
    if (left.type() == ElementType.BF16 || right.type() == ElementType.BF16) {
      return allLabels(step, step.widened(left), step.widened(right));
    }
    Check check = step.check("allLabels", left, right);
    int labels = Math.max(1, left.columns() / right.columns());
    check.matrix(left, right.rows(), labels * right.columns(), right);
    Tensor scores = step.empty(left.rows(), labels);
    step.backend().groupedDots(left, right, scores);
    Consumer<Tensor> backward =
        dScores -> {
          Tensor dLeft = step.emptyLike(left);
          Tensor dRight = step.emptyLike(right);
          step.backend().groupedDotsBackward(left, right, dScores, dLeft, dRight);
          step.tape().accumulate(left, dLeft);
          step.tape().accumulate(right, dRight);
        };
    return step.tape().record(scores, backward, left, right);
  }
}
