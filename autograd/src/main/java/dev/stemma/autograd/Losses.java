package dev.stemma.autograd;

import dev.stemma.tensor.Expression;
import dev.stemma.tensor.Formula;
import dev.stemma.tensor.Tensor;
import dev.stemma.tensor.spi.Binary;
import java.util.Arrays;
import java.util.OptionalInt;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Losses, summed so that the caller chooses what to divide by. */
public final class Losses {
  /** The target of a row or an element that counts for nothing. */
  public static final int SKIP = -1;

  /** max(x, 0) - x · target + log(1 + exp(-|x|)), which cannot overflow. */
  private static final Formula BINARY =
      Formula.of(
          "binaryCrossEntropy",
          (x, target) -> {
            Expression loss = x.neg().fma(target, x.relu()).add(x.abs().neg().exp().log1p());
            return Expression.where(
                target.ge(0), loss.withSlope(x, x.sigmoid().sub(target)), Expression.of(0));
          });

  private Losses() {}

  /** Σ -log softmax(logits[i])[targets[i]]. */
  public static Tensor crossEntropy(Step step, Tensor logits, int... targets) {
    return Reductions.sum(step, rowLosses(step, logits, targets));
  }

  /**
   * The summed cross-entropy with PyTorch's {@code weight} and {@code label_smoothing}.
   *
   * @param classWeights one for each column, or null for all 1
   * @param smoothing the share of each target that is spread evenly over all classes
   */
  public static Tensor crossEntropy(
      Step step, Tensor logits, int[] targets, float @Nullable [] classWeights, float smoothing) {
    Tensor losses = rowLosses(step, logits, targets);
    int classes = logits.columns();
    int given = classWeights == null ? classes : classWeights.length;
    step.check("crossEntropy")
        .require(given == classes, "cannot weigh %s with %s classes", logits, given)
        .require(smoothing >= 0 && smoothing <= 1, "smooths by 0 to 1, not %s", smoothing);
    float[] ofTarget = new float[targets.length];
    float[] ofOthers = new float[targets.length];
    for (int i = 0; i < targets.length; i++) {
      if (targets[i] != SKIP) {
        ofTarget[i] = (1 - smoothing) * (classWeights == null ? 1 : classWeights[targets[i]]);
        ofOthers[i] = smoothing / classes;
      }
    }
    Tensor sharp = weightedSum(step, losses, step.scope().of(ofTarget, losses.shape()));
    if (smoothing == 0) {
      return sharp;
    }
    Tensor weights =
        classWeights == null
            ? step.scope().filled(1, classes)
            : step.scope().of(classWeights, classes);
    Tensor even =
        Elementwise.multiply(step, step.scope().of(ofOthers, Axes.withColumns(logits, 1)), weights);
    return Elementwise.add(step, sharp, crossEntropy(step, logits, even));
  }

  /** -Σ probabilities · log softmax(logits), for targets that are distributions. */
  public static Tensor crossEntropy(Step step, Tensor logits, Tensor probabilities) {
    step.check("crossEntropy", logits, probabilities).sameShape(logits, probabilities);
    Tensor shaped = Shapes.reshape(step, probabilities, logits.shape());
    return Elementwise.scale(
        step, weightedSum(step, Reductions.logSoftmax(step, logits, -1), shaped), -1);
  }

  /** The binary cross-entropy of sigmoid(logits), summed over elements. Targets get no gradient. */
  public static Tensor binaryCrossEntropy(Step step, Tensor logits, Tensor targets) {
    step.check("binaryCrossEntropy", logits, targets).sameShape(logits, targets);
    return Reductions.sum(step, binaryLosses(step, logits, targets));
  }

  /** The summed binary cross-entropy, each element's times its weight. The weights broadcast. */
  public static Tensor binaryCrossEntropy(
      Step step, Tensor logits, Tensor targets, Tensor weights) {
    Check check =
        step.check("binaryCrossEntropy", logits, targets, weights).sameShape(logits, targets);
    check.require(
        Arrays.equals(Broadcast.shape(check, logits, weights), logits.shape()),
        "cannot weigh %s with %s",
        logits,
        weights);
    return weightedSum(step, binaryLosses(step, logits, targets), weights);
  }

  /** Σ (x - targets)². */
  public static Tensor squaredError(Step step, Tensor x, Tensor targets) {
    Tensor errors = errors(step, "squaredError", x, targets);
    return weightedSum(step, errors, errors);
  }

  /** Σ |x - targets|. */
  public static Tensor absoluteError(Step step, Tensor x, Tensor targets) {
    return Reductions.sum(step, Elementwise.abs(step, errors(step, "absoluteError", x, targets)));
  }

  /** Nothing broadcasts here: a column against a row would compare all pairs. */
  private static Tensor errors(Step step, String operation, Tensor x, Tensor targets) {
    step.check(operation, x, targets)
        .require(
            Arrays.equals(x.shape(), targets.shape()), "cannot compare %s with %s", x, targets);
    return Elementwise.subtract(step, x, targets);
  }

  private static Tensor weightedSum(Step step, Tensor x, Tensor weights) {
    return Reductions.sum(step, Elementwise.multiply(step, x, weights));
  }

  private static Tensor rowLosses(Step step, Tensor scores, int[] targets) {
    Tensor logits = step.widened(scores);
    Check check =
        step.check("crossEntropy", logits)
            .require(
                logits.rows() == targets.length,
                "cannot match %s with %s targets",
                logits,
                targets.length);
    OptionalInt wrong =
        IntStream.of(targets).filter(t -> t < SKIP || t >= logits.columns()).findFirst();
    check.require(
        wrong.isEmpty(),
        "finds no column %s in %s. A target of -1 leaves its row out",
        wrong.orElse(0),
        logits);
    Tensor losses = step.empty(Axes.withColumns(logits, 1));
    Tensor slopes = step.emptyLike(logits);
    step.backend().softmaxCrossEntropy(logits, step.scope().ofInts(targets), losses, slopes);
    return record(step, logits, losses, slopes);
  }

  private static Tensor binaryLosses(Step step, Tensor logits, Tensor targets) {
    return Elementwise.apply(step, BINARY, step.widened(logits), targets.region(0, logits.shape()));
  }

  /** The forward kernel has found each row's gradient already, so backward only scales it. */
  private static Tensor record(Step step, Tensor logits, Tensor losses, Tensor slopes) {
    Consumer<Tensor> backward =
        dLosses -> {
          step.backend().binary(Binary.MULTIPLY, slopes, dLosses, slopes);
          step.tape().accumulate(logits, slopes);
        };
    return step.tape().record(losses, backward, logits);
  }
}
