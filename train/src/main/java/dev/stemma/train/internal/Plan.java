package dev.stemma.train.internal;

import dev.stemma.parser.Sentence;
import dev.stemma.tensor.InvalidInputException;
import dev.stemma.train.Phase;
import dev.stemma.train.internal.data.BatchSize;
import dev.stemma.train.internal.data.Corpus;
import dev.stemma.train.internal.data.CorpusBatches;
import dev.stemma.train.internal.data.CorpusStats;

/** A configuration, worked out for one encoder and one corpus. */
public record Plan(Epochs<Sentence> epochs, Optimization optimization) {
  private static final double WARM_UP = 0.1;
  private static final int MOST_EPOCHS = 1_000_000;

  /** About how many words a run trains on, without going through its data. */
  public static double estimateWords(
      Phase phase, TrainingConfig config, CorpusStats data, int layers, int hidden) {
    int epochs = config.mostEpochs(phase, Recipe.Sizes.of(layers, hidden, data.words()));
    return Math.min((double) epochs * data.words(), wordsInMostSteps(phase, config, data));
  }

  /** Refuses a run so long that merely counting its steps would not end. */
  public static void requireCountable(Phase phase, TrainingConfig config, CorpusStats data) {
    double epochs =
        Math.min(
            config.get(Hyperparameter.EPOCHS, config.get(Hyperparameter.MAX_STEPS, 1)),
            wordsInMostSteps(phase, config, data) / data.words());
    if (epochs > MOST_EPOCHS) {
      throw new InvalidInputException(
          "The run would take over %,d epochs. Lower `epochs` or `maxSteps`."
              .formatted(MOST_EPOCHS));
    }
  }

  static Plan of(Phase phase, TrainingConfig config, Corpus corpus, int layers, int hidden) {
    Recipe recipe = config.recipe();
    Recipe.Sizes sizes = Recipe.Sizes.of(layers, hidden, corpus.stats().words());
    Epochs<Sentence> epochs =
        Epochs.count(
            new CorpusBatches(corpus, config.batchSize(phase), config.seed()),
            config.mostEpochs(phase, sizes),
            (long) config.get(Hyperparameter.MAX_STEPS, Double.POSITIVE_INFINITY));
    Optimization optimization =
        new Optimization(
            epochs.total(),
            config.get(Hyperparameter.LR, recipe.encoderRate(sizes)),
            config.get(Hyperparameter.HEAD_LR, recipe.headRate()),
            config.get(Hyperparameter.WARMUP, WARM_UP),
            recipe.clipNorm(),
            recipe.hasLazyEmbeddings());
    return new Plan(epochs, optimization);
  }

  private static double wordsInMostSteps(Phase phase, TrainingConfig config, CorpusStats data) {
    BatchSize size = config.batchSize(phase);
    double perStep =
        Math.min(size.words(), (double) size.sentences() * data.words() / data.sentences());
    return config.get(Hyperparameter.MAX_STEPS, Double.POSITIVE_INFINITY) * perStep;
  }
}
