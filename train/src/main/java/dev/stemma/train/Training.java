package dev.stemma.train;

import dev.stemma.parser.Task;
import dev.stemma.parser.internal.model.Decoder;
import dev.stemma.tensor.Device;
import dev.stemma.tensor.DeviceOptions;
import dev.stemma.tensor.InvalidInputException;
import dev.stemma.train.internal.Destination;
import dev.stemma.train.internal.Flags;
import dev.stemma.train.internal.Job;
import dev.stemma.train.internal.Knob;
import dev.stemma.train.internal.Method;
import dev.stemma.train.internal.Pretraining;
import dev.stemma.train.internal.Recipe;
import dev.stemma.train.internal.Trainer;
import dev.stemma.train.internal.Transfer;
import java.nio.file.Path;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CancellationException;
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
  private final Job job;
  private final boolean fromModel;
  private final @Nullable Pretraining first;
  private final Destination.Mode mode;
  private final DeviceOptions device;

  private Training(Builder settings) {
    Decoder decoder = settings.recipe.decoder();
    Method method =
        new Method(settings.recipe, decoder, settings.tasks, settings.seed, settings.knobs);
    this.job = new Job(settings.start, settings.data, settings.dev, settings.lexicon, null, method);
    this.fromModel = settings.fromModel;
    this.first =
        settings.autoParsed.isEmpty()
            ? null
            : new Pretraining(
                settings.autoParsed, Pretraining.ALL_SENTENCES, null, Transfer.ENCODER);
    this.mode = settings.mode;
    this.device = settings.device;
  }

  /** Starts from a published encoder: a name on the Hugging Face hub, or a folder. */
  public static Builder fromEncoder(String nameOrFolder) {
    return new Builder(nameOrFolder, false);
  }

  /** Goes on from a trained model, with a new optimiser and schedule. */
  public static Builder fromModel(Path folder) {
    return new Builder(folder.toString(), true);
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
    Destination out = new Destination(folder, mode, 0);
    try (Device opened = Device.open(device)) {
      Trainer trainer = new Trainer(opened, listener);
      if (fromModel) {
        trainer.trainFurther(job, out);
      } else if (first == null) {
        trainer.train(job, out);
      } else {
        trainer.train(job, first, out);
      }
    } catch (RuntimeException e) {
      // An interrupt closes whichever file is in use, and shows as that file's failure.
      if (e instanceof CancellationException || !Thread.currentThread().isInterrupted()) {
        throw e;
      }
      CancellationException cancelled = new CancellationException("The training was interrupted");
      cancelled.initCause(e);
      throw cancelled;
    }
  }

  /** The settings of a training. Each method does what the flag of {@code stemma train} does. */
  public static final class Builder {
    private final String start;
    private final boolean fromModel;
    private final Map<Knob, Double> knobs = new EnumMap<>(Knob.class);
    private List<Path> data = List.of();
    private List<Path> dev = List.of();
    private List<Path> autoParsed = List.of();
    private List<Path> lexicon = List.of();
    private Set<Task> tasks = Set.of();
    private Recipe recipe = Recipe.DEFAULT;
    private long seed = Method.DEFAULT_SEED;
    private Destination.Mode mode = Destination.Mode.CREATE;
    private DeviceOptions device = DeviceOptions.defaults();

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

    /** What to learn, in place of all that the data has. */
    public Builder tasks(Task first, Task... more) {
      tasks = EnumSet.of(first, more);
      return this;
    }

    /** {@code default}, {@code two-stage} or {@code diaparser}. */
    public Builder recipe(String name) {
      recipe = Flags.parse(Recipe.class, name);
      return this;
    }

    /** Passes over the gold data. */
    public Builder epochs(int epochs) {
      return set(Knob.EPOCHS, epochs);
    }

    /** Updates, unless {@link #epochs} ends the run sooner. */
    public Builder maxSteps(int steps) {
      return set(Knob.MAX_STEPS, steps);
    }

    /** The most words in one update. */
    public Builder batchWords(int words) {
      return set(Knob.BATCH_WORDS, words);
    }

    /** Keeps only the encoder's first layers. */
    public Builder layers(int layers) {
      return set(Knob.LAYERS, layers);
    }

    /** The peak learning rates of the encoder and of the heads. */
    public Builder rates(double encoder, double heads) {
      return set(Knob.LR, encoder).set(Knob.HEAD_LR, heads);
    }

    /** Fixes the order of the data, new weights and dropout. */
    public Builder seed(long seed) {
      this.seed = seed;
      return this;
    }

    /** Where to compute. */
    public Builder device(DeviceOptions options) {
      device = options;
      return this;
    }

    /** Goes on with an unfinished run in the folder, and does nothing after a finished one. */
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
     * @throws InvalidInputException if there is no data, or a trained model is given a first stage
     */
    public Training build() {
      if (data.isEmpty()) {
        throw new InvalidInputException(
            "There is nothing to train on. Name a treebank with data().");
      }
      if (fromModel && !autoParsed.isEmpty()) {
        throw new InvalidInputException(
            "A trained model has no first stage. Drop pretrain(), or use fromEncoder().");
      }
      return new Training(this);
    }

    private Builder set(Knob knob, double value) {
      knobs.put(knob, knob.check(value));
      return this;
    }
  }
}
