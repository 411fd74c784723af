package dev.stemma.train.internal;

import dev.stemma.nn.OptimizerSettings;
import dev.stemma.nn.Schedule;
import dev.stemma.parser.Sentence;
import dev.stemma.parser.Task;
import dev.stemma.parser.internal.model.Decoder;
import dev.stemma.parser.internal.model.ModelSettings;
import dev.stemma.parser.internal.model.ParserModel;
import dev.stemma.tensor.InvalidInputException;
import dev.stemma.train.Phase;
import dev.stemma.train.internal.data.BatchSize;
import dev.stemma.train.internal.data.Corpus;
import dev.stemma.train.internal.data.CorpusBatches;
import dev.stemma.train.internal.data.CorpusStats;
import dev.stemma.train.internal.loop.Epochs;
import dev.stemma.train.internal.loop.SettingNames;
import dev.stemma.transformer.EncoderOptions;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;

/**
 * How to train.
 *
 * @param tasks none for all that the data has
 * @param overrides what the user sets in the recipe's place
 */
public record TrainingConfig(
    Recipe recipe,
    Decoder decoder,
    Set<Task> tasks,
    long seed,
    Map<Hyperparameter, Double> overrides) {
  public static final long DEFAULT_SEED = 1;
  private static final int ARC_SIZE = 500;
  private static final int LABEL_SIZE = 100;
  private static final double HEAD_DROPOUT = 0.33;
  private static final double ADAPTING_EPOCHS = 10;
  private static final double WARM_UP = 0.1;
  private static final int MOST_EPOCHS = 1_000_000;

  public TrainingConfig {
    tasks = Set.copyOf(tasks);
    overrides = Map.copyOf(overrides);
    overrides.forEach(Hyperparameter::check);
  }

  /** The settings of a stage one, whose length the user's epochs and steps do not set. */
  public TrainingConfig forStageOne(Decoder stageOneDecoder) {
    Map<Hyperparameter, Double> kept = new HashMap<>(overrides);
    kept.remove(Hyperparameter.EPOCHS);
    kept.remove(Hyperparameter.MAX_STEPS);
    kept.remove(Hyperparameter.SEGMENTER_STEPS);
    kept.remove(Hyperparameter.RESCORER_STEPS);
    return new TrainingConfig(recipe, stageOneDecoder, tasks, seed, kept);
  }

  /** For an {@link Adaptation}: the less data, the smaller the rates and the batches. */
  TrainingConfig forAdapting(CorpusStats data, Recipe.Sizes sizes) {
    if (recipe != Recipe.DEFAULT) {
      return this;
    }

    double share = Math.clamp(Math.sqrt(sizes.corpusScale()), 0.1, 1);
    Map<Hyperparameter, Double> chosen = new HashMap<>(overrides);
    chosen.putIfAbsent(Hyperparameter.LR, share * recipe.encoderRate(sizes));
    chosen.putIfAbsent(Hyperparameter.HEAD_LR, share * recipe.headRate());
    if (!sets(Hyperparameter.MAX_STEPS)) {
      chosen.putIfAbsent(Hyperparameter.EPOCHS, Math.min(ADAPTING_EPOCHS, recipe.epochs(sizes)));
    }
    if (!sets(Hyperparameter.BATCH_SENTENCES)) {
      chosen.putIfAbsent(
          Hyperparameter.BATCH_WORDS, (double) Math.clamp(data.words() / 8, 100, 500));
    }
    return new TrainingConfig(recipe, decoder, tasks, seed, chosen);
  }

  public TrainingConfig withTasks(Set<Task> others) {
    return new TrainingConfig(recipe, decoder, others, seed, overrides);
  }

  public TrainingConfig withSeed(long other) {
    return new TrainingConfig(recipe, decoder, tasks, other, overrides);
  }

  boolean sets(Hyperparameter hyperparameter) {
    return overrides.containsKey(hyperparameter);
  }

  double get(Hyperparameter hyperparameter, double otherwise) {
    return overrides.getOrDefault(hyperparameter, otherwise);
  }

  Epochs<Sentence> epochs(Phase phase, Corpus corpus, Recipe.Sizes sizes) {
    var batches = new CorpusBatches(corpus, batchSize(phase), seed);
    return Epochs.count(batches, mostEpochs(phase, sizes), (long) mostSteps(), (_, _) -> {});
  }

  OptimizerSettings rates(ParserModel model, Recipe.Sizes sizes, long steps) {
    return new ParserLoss(model)
        .rates(
            get(Hyperparameter.LR, recipe.encoderRate(sizes)),
            get(Hyperparameter.HEAD_LR, recipe.headRate()))
        .withSchedule(Schedule.warmUpThenDecay(steps, warmUp()))
        .withClipNorm(recipe.clipNorm());
  }

  double warmUp() {
    return get(Hyperparameter.WARMUP, WARM_UP);
  }

  double mostSteps() {
    return get(Hyperparameter.MAX_STEPS, Double.POSITIVE_INFINITY);
  }

  /** About how many words a run trains on, without going through its data. */
  public double estimateWords(Phase phase, CorpusStats data, Recipe.Sizes sizes) {
    return Math.min(mostEpochs(phase, sizes), epochsInMostSteps(phase, data)) * data.words();
  }

  /** Refuses a run so long that merely counting its steps would not end. */
  public void requireCountable(Phase phase, CorpusStats data) {
    double asked = get(Hyperparameter.EPOCHS, get(Hyperparameter.MAX_STEPS, 1));
    if (Math.min(asked, epochsInMostSteps(phase, data)) > MOST_EPOCHS) {
      throw new InvalidInputException(
          "The run would take over %,d epochs. Lower `epochs` or `maxSteps`."
              .formatted(MOST_EPOCHS));
    }
  }

  private double epochsInMostSteps(Phase phase, CorpusStats data) {
    BatchSize size = batchSize(phase);
    return mostSteps()
        * Math.min(
            (double) size.words() / data.words(), (double) size.sentences() / data.sentences());
  }

  private BatchSize batchSize(Phase phase) {
    if (!sets(Hyperparameter.BATCH_WORDS) && !sets(Hyperparameter.BATCH_SENTENCES)) {
      return recipe.batchSize(phase);
    }
    return new BatchSize(
        (int) get(Hyperparameter.BATCH_WORDS, Integer.MAX_VALUE),
        (int) get(Hyperparameter.BATCH_SENTENCES, Integer.MAX_VALUE));
  }

  /** A limit on steps alone takes as many epochs as it needs. */
  private int mostEpochs(Phase phase, Recipe.Sizes sizes) {
    int usual = phase == Phase.PRETRAIN ? 1 : recipe.epochs(sizes);
    return (int) get(Hyperparameter.EPOCHS, get(Hyperparameter.MAX_STEPS, usual));
  }

  ModelSettings model(CorpusStats data) {
    return recipe.model(
        decoder,
        (int) get(Hyperparameter.ARC_SIZE, ARC_SIZE),
        (int) get(Hyperparameter.LABEL_SIZE, LABEL_SIZE),
        (float) get(Hyperparameter.DROPOUT, HEAD_DROPOUT),
        data);
  }

  public EncoderOptions encoderOptions() {
    EncoderOptions options = EncoderOptions.defaults();
    if (sets(Hyperparameter.LAYERS)) {
      options = options.withLayers((int) get(Hyperparameter.LAYERS, 0));
    }
    return sets(Hyperparameter.DROPOUT)
        ? options.withDropout((float) get(Hyperparameter.DROPOUT, 0))
        : options;
  }

  /** Each setting under its name. */
  public Map<String, String> describe() {
    Map<String, String> flags = new TreeMap<>();
    flags.put("recipe", SettingNames.of(recipe));
    flags.put("decoder", SettingNames.of(decoder));
    flags.put("seed", Long.toString(seed));
    if (!tasks.isEmpty()) {
      flags.put(
          "tasks", tasks.stream().sorted().map(SettingNames::of).collect(Collectors.joining(",")));
    }
    overrides.forEach(
        (hyperparameter, value) ->
            flags.put(SettingNames.of(hyperparameter), SettingNames.of(value)));
    return flags;
  }
}
