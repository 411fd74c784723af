package dev.stemma.train;

import dev.stemma.nn.Optimizer;
import dev.stemma.nn.OptimizerSettings;
import dev.stemma.parser.Task;
import dev.stemma.parser.internal.model.Decoder;
import dev.stemma.tensor.Device;
import dev.stemma.tensor.DeviceOptions;
import dev.stemma.tensor.InvalidInputException;
import dev.stemma.train.internal.EncoderChoice;
import dev.stemma.train.internal.Hyperparameter;
import dev.stemma.train.internal.Pretraining;
import dev.stemma.train.internal.Recipe;
import dev.stemma.train.internal.Trainer;
import dev.stemma.train.internal.TrainingConfig;
import dev.stemma.train.internal.TrainingJob;
import dev.stemma.train.internal.Transfer;
import dev.stemma.train.internal.loop.Cancellation;
import dev.stemma.train.internal.loop.Destination;
import dev.stemma.train.internal.loop.Ranks;
import dev.stemma.train.internal.loop.SettingNames;
import java.nio.charset.Charset;
import java.nio.file.Path;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.function.BiFunction;
import java.util.function.BiPredicate;
import org.jspecify.annotations.Nullable;

/**
 * A parser's training, as {@code stemma train} does it. Whatever is not set here comes from the
 * default recipe.
 *
 * {@snippet :
 * Training.fromEncoder("FacebookAI/roberta-base")
 *     .data(Path.of("train.conllu"))
 *     .dev(Path.of("dev.conllu"))
 *     .build()
 *     .run(Path.of("my-model"));
 * }
 */
public final class Training {
  private final BiPredicate<Trainer, Destination> train;
  private final boolean allowUnknownWords;
  private final @Nullable BiFunction<Device, OptimizerSettings, Optimizer> optimizer;
  private final Destination.Mode mode;
  private final long checkpointSteps;
  private final DeviceOptions device;

  private Training(Builder from) {
    Decoder usual = from.stageOneAlone ? Decoder.BILINEAR : from.recipe.decoder();
    Decoder decoder = Objects.requireNonNullElse(from.decoder, usual);
    var config = new TrainingConfig(from.recipe, decoder, from.tasks, from.seed, from.overrides);
    var job = new TrainingJob(from.start, from.data, from.dev, from.lexicon, from.encoding, config);
    long sentences = Objects.requireNonNullElse(from.pretrainSentences, Pretraining.ALL_SENTENCES);
    if (from.fromModel) {
      train = (trainer, out) -> trainer.trainFurther(job, out);
    } else if (from.stageOneAlone) {
      train = (trainer, out) -> trainer.pretrain(job, sentences, out);
    } else if (from.autoParsed.isEmpty()) {
      train = (trainer, out) -> trainer.train(job, out);
    } else {
      Transfer transfer = Objects.requireNonNullElse(from.transfer, Transfer.ENCODER);
      var first = new Pretraining(from.autoParsed, sentences, from.pretrainDecoder, transfer);
      train = (trainer, out) -> trainer.train(job, first, out);
    }
    allowUnknownWords = from.allowUnknownWords;
    optimizer = from.optimizer;
    mode = from.mode;
    checkpointSteps = from.checkpointSteps;
    device = from.device;
  }

  /** Starts from a published encoder: a name on the Hugging Face hub, or a folder. */
  public static Builder fromEncoder(String nameOrFolder) {
    return new Builder(nameOrFolder, false);
  }

  /** Starts from an encoder that reads the data's language. The listener hears which, and why. */
  public static Builder fromSuitableEncoder() {
    return new Builder(EncoderChoice.OPEN, false);
  }

  /** Goes on from a trained model, with a new optimiser and schedule. */
  public static Builder fromModel(Path folder) {
    return new Builder(folder.toString(), true);
  }

  /** Goes on from a folder, a parser on the hub, or {@code english}, the bundled one. */
  public static Builder fromModel(String nameOrFolder) {
    return new Builder(nameOrFolder, true);
  }

  /** As {@link #run(Path, TrainingListener)}, with no listener. */
  public void run(Path folder) {
    run(folder, new TrainingListener() {});
  }

  /**
   * Trains on the calling thread, and leaves a model for {@link dev.stemma.parser.Parser#load} in
   * the folder.
   *
   * @throws InvalidInputException if the data or the encoder is faulty, or the folder is taken
   * @throws DivergedException if the loss stops being finite
   * @throws CancellationException if the listener cancels, or the thread is interrupted. The run
   *     can then be {@linkplain Builder#resume resumed}
   */
  public void run(Path folder, TrainingListener listener) {
    try (Device opened = Device.open(device)) {
      run(opened, folder, listener);
    }
  }

  /** Trains on a device that is open already, whatever {@link Builder#device} says. */
  public void run(Device device, Path folder, TrainingListener listener) {
    Destination out = new Destination(folder, mode, checkpointSteps);
    TrainingListener heard = Ranks.heardOnFirst(listener);
    Cancellation.whenInterrupted(
        () ->
            heard.noted(
                train.test(new Trainer(device, heard, optimizer, allowUnknownWords), out)
                    ? "The model is in " + folder
                    : "Nothing to resume: " + folder + " holds a finished model."));
  }

  /** The settings of a training. Each method does what the flag of {@code stemma train} does. */
  public static final class Builder {
    private final String start;
    private final boolean fromModel;
    private final Map<Hyperparameter, Double> overrides = new EnumMap<>(Hyperparameter.class);
    private List<Path> data = List.of();
    private List<Path> dev = List.of();
    private List<Path> autoParsed = List.of();
    private List<Path> lexicon = List.of();
    private Set<Task> tasks = Set.of();
    private Recipe recipe = Recipe.DEFAULT;
    private long seed = TrainingConfig.DEFAULT_SEED;
    private Destination.Mode mode = Destination.Mode.CREATE;
    private DeviceOptions device = DeviceOptions.defaults();
    private boolean stageOneAlone;
    private boolean allowUnknownWords;
    private long checkpointSteps;
    private @Nullable Charset encoding;
    private @Nullable Decoder decoder;
    private @Nullable Long pretrainSentences;
    private @Nullable Decoder pretrainDecoder;
    private @Nullable Transfer transfer;
    private @Nullable BiFunction<Device, OptimizerSettings, Optimizer> optimizer;

    private Builder(String start, boolean fromModel) {
      this.start = start;
      this.fromModel = fromModel;
    }

    /** The gold data, in CoNLL-U or CoNLL-X. */
    public Builder data(Path... files) {
      data = List.of(files);
      return this;
    }

    /** Data that chooses the best epoch. Without it the last weights are kept. */
    public Builder dev(Path... files) {
      dev = List.of(files);
      return this;
    }

    /** Lists of words, with a form, its lemma and its UPOS on each line, or the first of these. */
    public Builder lexicon(Path... files) {
      lexicon = List.of(files);
      return this;
    }

    /** Auto-parsed trees for a first stage, after which only the encoder is kept. */
    public Builder pretrain(Path... files) {
      autoParsed = List.of(files);
      return this;
    }

    /** Uses only the first so many of those trees. */
    public Builder pretrainSentences(long sentences) {
      pretrainSentences = sentences;
      return this;
    }

    /** Stage one's decoder: {@code bilinear}, the default, or another name of {@link #decoder}. */
    public Builder pretrainDecoder(String name) {
      pretrainDecoder = SettingNames.parse(Decoder.class, name);
      return this;
    }

    /** What stage two keeps: {@code encoder} or {@code all}. Or {@code union}, for one stage. */
    public Builder transfer(String name) {
      transfer = SettingNames.parse(Transfer.class, name);
      return this;
    }

    /** Takes the {@link #data} for auto-parsed trees, as {@code stemma pretrain} does. */
    public Builder stageOneAlone() {
      stageOneAlone = true;
      return this;
    }

    /** Of all the files. The default is UTF-8. */
    public Builder encoding(Charset charset) {
      encoding = charset;
      return this;
    }

    /** {@code biaffine}, {@code bilinear} or {@code attentive}. */
    public Builder decoder(String name) {
      decoder = SettingNames.parse(Decoder.class, name);
      return this;
    }

    /** What to learn, in place of all that the data has. */
    public Builder tasks(Task first, Task... more) {
      tasks = EnumSet.of(first, more);
      return this;
    }

    /** {@code default}, {@code two-stage} or {@code diaparser}. */
    public Builder recipe(String name) {
      recipe = SettingNames.parse(Recipe.class, name);
      return this;
    }

    /** Passes over the gold data. */
    public Builder epochs(int epochs) {
      return set(Hyperparameter.EPOCHS, epochs);
    }

    /** Updates, unless {@link #epochs} ends the run sooner. */
    public Builder maxSteps(int steps) {
      return set(Hyperparameter.MAX_STEPS, steps);
    }

    /** The most words in one update. */
    public Builder batchWords(int words) {
      return set(Hyperparameter.BATCH_WORDS, words);
    }

    /** The most sentences in one update. */
    public Builder batchSentences(int sentences) {
      return set(Hyperparameter.BATCH_SENTENCES, sentences);
    }

    /** Updates of the segmenter. */
    public Builder segmenterSteps(int steps) {
      return set(Hyperparameter.SEGMENTER_STEPS, steps);
    }

    /** Updates of the segmenter's rescorer. */
    public Builder rescorerSteps(int steps) {
      return set(Hyperparameter.RESCORER_STEPS, steps);
    }

    /** Keeps only the encoder's first layers. */
    public Builder layers(int layers) {
      return set(Hyperparameter.LAYERS, layers);
    }

    /** The width of the biaffine decoder's MLPs for arcs. */
    public Builder arcSize(int width) {
      return set(Hyperparameter.ARC_SIZE, width);
    }

    /** The width of its MLPs for labels. */
    public Builder labelSize(int width) {
      return set(Hyperparameter.LABEL_SIZE, width);
    }

    /** Leaves the encoder's embeddings as they are. */
    public Builder freezeEmbeddings() {
      return set(Hyperparameter.FREEZE_EMBEDDINGS, 1);
    }

    /** The peak learning rates of the encoder and of the heads. */
    public Builder rates(double encoder, double heads) {
      return lr(encoder).headLr(heads);
    }

    /** The encoder's peak learning rate. */
    public Builder lr(double rate) {
      return set(Hyperparameter.LR, rate);
    }

    /** The heads' peak learning rate. */
    public Builder headLr(double rate) {
      return set(Hyperparameter.HEAD_LR, rate);
    }

    /** The share of the steps over which the rates rise. */
    public Builder warmup(double share) {
      return set(Hyperparameter.WARMUP, share);
    }

    /** Every dropout rate, the encoder's and the heads'. */
    public Builder dropout(double rate) {
      return set(Hyperparameter.DROPOUT, rate);
    }

    /**
     * Makes the parser's optimiser, in place of AdamW, from the recipe's rates, schedule, decay and
     * clipping. The first group is the encoder and the second the heads.
     */
    public Builder optimizer(BiFunction<Device, OptimizerSettings, Optimizer> factory) {
      optimizer = factory;
      return this;
    }

    /** Steps between checkpoints. The default is one every three minutes. */
    public Builder checkpointSteps(long steps) {
      checkpointSteps = SettingNames.requirePositive("`checkpointSteps`", steps);
      return this;
    }

    /** Fixes the order of the data, new weights and dropout. */
    public Builder seed(long seed) {
      this.seed = seed;
      return this;
    }

    /** Trains though the encoder has only its unknown piece for over a fifth of the words. */
    public Builder allowUnknownWords() {
      allowUnknownWords = true;
      return this;
    }

    /** Where to compute. */
    public Builder device(DeviceOptions options) {
      device = options;
      return this;
    }

    /** Goes on with the run in the folder, unless it has ended. One that differs is refused. */
    public Builder resume() {
      mode = Destination.Mode.RESUME;
      return this;
    }

    /** Replaces the model or the run in the folder, instead of resuming or refusing. */
    public Builder overwrite() {
      mode = Destination.Mode.OVERWRITE;
      return this;
    }

    /**
     * Returns the training, which can be run any number of times.
     *
     * @throws InvalidInputException if there is no data, or settings contradict each other
     */
    public Training build() {
      refuseIf(data.isEmpty(), "There is nothing to train on. Name a treebank with data().");
      refuseIf(
          fromModel && (stageOneAlone || !autoParsed.isEmpty()),
          "A trained model has no first stage. Drop `pretrain`, or use `fromEncoder`.");
      refuseIf(fromModel && decoder != null, "`fromModel` brings its own decoder. Drop `decoder`.");
      refuseIf(
          fromModel
              && (overrides.containsKey(Hyperparameter.ARC_SIZE)
                  || overrides.containsKey(Hyperparameter.LABEL_SIZE)),
          "`fromModel` brings its own heads. Drop `arcSize` and `labelSize`, or use `fromEncoder`.");
      refuseIf(
          stageOneAlone && !autoParsed.isEmpty(),
          "Stage one alone learns from `data`. Drop `pretrain`.");
      refuseIf(
          autoParsed.isEmpty()
              && (pretrainSentences != null || pretrainDecoder != null || transfer != null),
          "`pretrainSentences`, `pretrainDecoder` and `transfer` are about stage one. Name its"
              + " files with `pretrain`, or drop them.");
      return new Training(this);
    }

    private static void refuseIf(boolean wrong, String message) {
      if (wrong) {
        throw new InvalidInputException(message);
      }
    }

    private Builder set(Hyperparameter hyperparameter, double value) {
      overrides.put(hyperparameter, hyperparameter.check(value));
      return this;
    }
  }
}
