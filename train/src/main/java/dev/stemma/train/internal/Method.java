package dev.stemma.train.internal;

import dev.stemma.parser.Task;
import dev.stemma.parser.internal.model.Decoder;
import dev.stemma.parser.internal.model.ModelSettings;
import dev.stemma.train.Phase;
import dev.stemma.train.internal.data.BatchSize;
import dev.stemma.train.internal.data.Survey;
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
 * @param knobs what the user sets in the recipe's place
 */
public record Method(
    Recipe recipe, Decoder decoder, Set<Task> tasks, long seed, Map<Knob, Double> knobs) {
  public static final long DEFAULT_SEED = 1;
  private static final double HEAD_DROPOUT = 0.33;
  private static final double ADAPTING_EPOCHS = 10;

  public Method {
    tasks = Set.copyOf(tasks);
    knobs = Map.copyOf(knobs);
    knobs.forEach(Knob::check);
  }

  /** The same for a stage one, whose length the user's epochs and steps do not set. */
  public Method forStageOne(Decoder stageOneDecoder) {
    Map<Knob, Double> kept = new HashMap<>(knobs);
    kept.remove(Knob.EPOCHS);
    kept.remove(Knob.MAX_STEPS);
    kept.remove(Knob.SEGMENTER_STEPS);
    return new Method(recipe, stageOneDecoder, tasks, seed, kept);
  }

  /** The same for an {@link Adaptation}: the less data, the smaller the rates and the batches. */
  Method forAdapting(Survey data, int layers, int hidden) {
    if (recipe != Recipe.DEFAULT) {
      return this;
    }
    Recipe.Sizes sizes = Recipe.Sizes.of(layers, hidden, data.words());
    double share = Math.clamp(Math.sqrt(sizes.corpusScale()), 0.1, 1);
    Map<Knob, Double> chosen = new HashMap<>(knobs);
    chosen.putIfAbsent(Knob.LR, share * recipe.encoderRate(sizes));
    chosen.putIfAbsent(Knob.HEAD_LR, share * recipe.headRate());
    if (!sets(Knob.MAX_STEPS)) {
      chosen.putIfAbsent(Knob.EPOCHS, Math.min(ADAPTING_EPOCHS, recipe.epochs(sizes)));
    }
    if (!sets(Knob.BATCH_SENTENCES)) {
      chosen.putIfAbsent(Knob.BATCH_WORDS, (double) Math.clamp(data.words() / 8, 100, 500));
    }
    return new Method(recipe, decoder, tasks, seed, chosen);
  }

  public Method withTasks(Set<Task> others) {
    return new Method(recipe, decoder, others, seed, knobs);
  }

  public Method withSeed(long other) {
    return new Method(recipe, decoder, tasks, other, knobs);
  }

  boolean sets(Knob knob) {
    return knobs.containsKey(knob);
  }

  double get(Knob knob, double otherwise) {
    return knobs.getOrDefault(knob, otherwise);
  }

  BatchSize batchSize(Phase phase) {
    if (!sets(Knob.BATCH_WORDS) && !sets(Knob.BATCH_SENTENCES)) {
      return recipe.batchSize(phase);
    }
    return new BatchSize(
        (int) get(Knob.BATCH_WORDS, Integer.MAX_VALUE),
        (int) get(Knob.BATCH_SENTENCES, Integer.MAX_VALUE));
  }

  /** A limit on steps alone takes as many epochs as it needs. */
  int mostEpochs(Phase phase, Recipe.Sizes sizes) {
    int usual = phase == Phase.PRETRAIN ? 1 : recipe.epochs(sizes);
    return (int) get(Knob.EPOCHS, get(Knob.MAX_STEPS, usual));
  }

  ModelSettings model(Survey data) {
    return recipe.model(decoder, (float) get(Knob.DROPOUT, HEAD_DROPOUT), data);
  }

  public EncoderOptions encoderOptions() {
    EncoderOptions options = EncoderOptions.defaults();
    if (sets(Knob.LAYERS)) {
      options = options.withLayers((int) get(Knob.LAYERS, 0));
    }
    return sets(Knob.DROPOUT) ? options.withDropout((float) get(Knob.DROPOUT, 0)) : options;
  }

  /** Each setting under its flag. */
  public Map<String, String> describe() {
    Map<String, String> flags = new TreeMap<>();
    flags.put("recipe", Flags.of(recipe));
    flags.put("decoder", Flags.of(decoder));
    flags.put("seed", Long.toString(seed));
    if (!tasks.isEmpty()) {
      flags.put("tasks", tasks.stream().sorted().map(Flags::of).collect(Collectors.joining(",")));
    }
    knobs.forEach((knob, value) -> flags.put(Flags.of(knob), Flags.of(value)));
    return flags;
  }
}
