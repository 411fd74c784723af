package dev.stemma.train.internal;

import dev.stemma.tensor.InvalidInputException;
import dev.stemma.train.Phase;
import dev.stemma.train.internal.data.BatchSize;
import dev.stemma.train.internal.data.Batches;
import dev.stemma.train.internal.data.Corpus;
import dev.stemma.train.internal.data.Survey;
import java.util.ArrayList;
import java.util.List;

/**
 * A method, worked out for one encoder and one corpus.
 *
 * @param epochSteps the steps of each epoch; {@code --max-steps} may cut the last one short
 */
public record Plan(Batches batches, List<Long> epochSteps, Optimization optimization) {
  private static final double WARM_UP = 0.1;
  private static final int MOST_EPOCHS = 1_000_000;

  /** About how many words a run trains on, without going through its data. */
  public static double estimateWords(
      Phase phase, Method method, Survey data, int layers, int hidden) {
    int epochs = method.mostEpochs(phase, Recipe.Sizes.of(layers, hidden, data.words()));
    return Math.min((double) epochs * data.words(), wordsInMostSteps(phase, method, data));
  }

  /** Refuses a run so long that merely counting its steps would not end. */
  public static void requireCountable(Phase phase, Method method, Survey data) {
    double epochs =
        Math.min(
            method.get(Knob.EPOCHS, method.get(Knob.MAX_STEPS, 1)),
            wordsInMostSteps(phase, method, data) / data.words());
    if (epochs > MOST_EPOCHS) {
      throw new InvalidInputException(
          "The run would take over %,d epochs. Lower --epochs or --max-steps."
              .formatted(MOST_EPOCHS));
    }
  }

  static Plan of(Phase phase, Method method, Corpus corpus, int layers, int hidden) {
    Recipe recipe = method.recipe();
    Recipe.Sizes sizes = Recipe.Sizes.of(layers, hidden, corpus.survey().words());
    Batches batches = new Batches(corpus, method.batchSize(phase), method.seed());

    long mostSteps = (long) method.get(Knob.MAX_STEPS, Double.POSITIVE_INFINITY);
    int epochs = method.mostEpochs(phase, sizes);
    List<Long> epochSteps = new ArrayList<>();
    long steps = 0;
    while (epochSteps.size() < epochs && steps < mostSteps) {
      epochSteps.add(batches.count(epochSteps.size(), mostSteps - steps));
      steps += epochSteps.getLast();
    }
    Optimization optimization =
        new Optimization(
            steps,
            method.get(Knob.LR, recipe.encoderRate(sizes)),
            method.get(Knob.HEAD_LR, recipe.headRate()),
            method.get(Knob.WARMUP, WARM_UP),
            recipe.clipNorm(),
            recipe.hasLazyEmbeddings());
    return new Plan(batches, List.copyOf(epochSteps), optimization);
  }

  public long steps() {
    return optimization.steps();
  }

  public int epochs() {
    return epochSteps.size();
  }

  private static double wordsInMostSteps(Phase phase, Method method, Survey data) {
    BatchSize size = method.batchSize(phase);
    double perStep =
        Math.min(size.words(), (double) size.sentences() * data.words() / data.sentences());
    return method.get(Knob.MAX_STEPS, Double.POSITIVE_INFINITY) * perStep;
  }
}
