package dev.stemma.autograd;

import dev.stemma.tensor.Tensor;
import dev.stemma.tensor.spi.Binary;
import java.util.Arrays;
import java.util.function.Consumer;

/** Losses, summed over rows so that the caller chooses what to divide by. */
public final class Losses {
  /** The target of a row or a cell that counts for nothing. */
  public static final int SKIP = -1;

  private Losses() {}

  /** Σ -log softmax(logits[i])[targets[i]]. */
  public static Tensor crossEntropy(Step step, Tensor logits, int... targets) {
    Checks.matrix(logits, targets.length, logits.columns());
    Checks.require(
        Arrays.stream(targets).allMatch(target -> target >= SKIP && target < logits.columns()),
        "A target is no column of %s",
        logits);
    Tensor losses = step.empty(logits.rows(), 1);
    Tensor slopes = step.emptyLike(logits);
    step.backend().softmaxCrossEntropy(logits, step.scope().ofInts(targets), losses, slopes);
    return total(step, logits, losses, slopes);
  }

  /** The binary cross-entropy of sigmoid(logits), summed over cells. Targets get no gradient. */
  public static Tensor binaryCrossEntropy(Step step, Tensor logits, Tensor targets) {
    Checks.sameShape(logits, targets);
    Tensor losses = step.empty(logits.rows(), 1);
    Tensor slopes = step.emptyLike(logits);
    step.backend().sigmoidCrossEntropy(logits, targets, losses, slopes);
    return total(step, logits, losses, slopes);
  }

  /** The forward kernel has found each row's gradient already, so backward only scales it. */
  private static Tensor total(Step step, Tensor logits, Tensor losses, Tensor slopes) {
    Consumer<Tensor> backward =
        dLosses ->
            step.tape()
                .accumulate(logits, Elementwise.binary(step, Binary.MULTIPLY, slopes, dLosses));
    return Reductions.sum(step, step.tape().record(losses, backward, logits));
  }
}
