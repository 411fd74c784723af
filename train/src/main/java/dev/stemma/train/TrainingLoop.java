package dev.stemma.train;

import dev.stemma.nn.AdamW;
import dev.stemma.nn.Optimizer;
import dev.stemma.nn.OptimizerSettings;
import dev.stemma.nn.ParameterGroup;
import dev.stemma.nn.Parameters;
import dev.stemma.nn.Schedule;
import dev.stemma.tensor.Device;
import dev.stemma.tensor.InvalidInputException;
import dev.stemma.tensor.ProcessGroup;
import dev.stemma.tensor.internal.files.AtomicFolder;
import dev.stemma.train.internal.loop.Cancellation;
import dev.stemma.train.internal.loop.Destination;
import dev.stemma.train.internal.loop.EpochLoop;
import dev.stemma.train.internal.loop.Epochs;
import dev.stemma.train.internal.loop.Fingerprint;
import dev.stemma.train.internal.loop.Ranks;
import dev.stemma.train.internal.loop.RunFolder;
import dev.stemma.train.internal.loop.SettingNames;
import dev.stemma.train.internal.loop.TrainStep;
import dev.stemma.train.internal.loop.WeightFiles;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Optional;
import java.util.SequencedMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CancellationException;
import java.util.function.BiFunction;
import java.util.function.DoubleSupplier;
import java.util.function.LongFunction;
import java.util.stream.LongStream;

/**
 * Trains any model, given its parameters, its data and its loss. The loop adds a schedule,
 * clipping, accumulation, mixed precision, dev scores, a log and checkpoints. Under {@code mpirun}
 * the processes share each batch, and rank 0 scores, writes and reports.
 *
 * {@snippet :
 * TrainingLoop.of(device, Batches.shuffled(examples, 32, 1), Loss.of(model::loss))
 *     .train(model.parameters(), 5e-5)
 *     .score("accuracy", () -> model.accuracy(dev))
 *     .build()
 *     .run(Path.of("my-run"), new ProgressPrinter(System.err::println));
 * }
 */
public final class TrainingLoop {
  /** A copy, which nothing changes. */
  private final Builder<?> settings;

  private TrainingLoop(Builder<?> settings) {
    this.settings = settings;
  }

  /** Begins the settings. The arithmetic is the precision that the device was opened with. */
  public static <T> Builder<T> of(Device device, Batches<T> batches, Loss<T, ?> loss) {
    return new Builder<>(device, batches, loss);
  }

  /** As {@link #run(Path, TrainingListener)}, with no listener. */
  public void run(Path folder) {
    run(folder, new TrainingListener() {});
  }

  /**
   * Trains on the calling thread. Afterwards the parameters have the values of the epoch with the
   * best score or, with no score, of the last step. The folder has those weights and the log.
   *
   * @throws InvalidInputException if there are no batches, or the folder is taken
   * @throws DivergedException if the loss stops being finite
   * @throws CancellationException if the listener cancels, or the thread is interrupted. The run
   *     can then be {@linkplain Builder#resume resumed}
   */
  public void run(Path folder, TrainingListener listener) {
    Cancellation.whenInterrupted(() -> run(settings, folder, Ranks.heardOnFirst(listener)));
  }

  private static <T> void run(Builder<T> b, Path path, TrainingListener listener) {
    TrainStep.requireTrainable(b.device);
    Destination out = new Destination(path, b.mode, b.checkpointSteps);
    out.requireFree();

    LongSummaryStatistics terms = new LongSummaryStatistics();
    long[] examples = {0};
    int mostEpochs = b.epochs > 0 ? b.epochs : b.maxSteps == Long.MAX_VALUE ? 3 : (int) b.maxSteps;
    Epochs<T> epochs =
        Epochs.count(
            b.batches,
            mostEpochs,
            b.maxSteps,
            (batch, epoch) -> {
              examples[0] = Fingerprint.add(examples[0], batch);
              if (epoch == 0) {
                batch.forEach(example -> terms.accept(b.loss.terms(example)));
              }
            });
    OptimizerSettings rates = b.rates.withSchedule(b.schedule.apply(epochs.total()));
    Map<String, String> identity = b.describe(epochs, terms, examples[0], rates.schedule());

    WeightFiles weights = new WeightFiles(TrainStep.parametersOf(rates));
    if (!out.isDone(identity)) {
      try (var step =
              new TrainStep<>(
                  b.device, ProcessGroup.world(), b.loss, rates, b.optimizer, b.seed, b.passSize);
          RunFolder folder = RunFolder.claim(out, identity)) {
        Optional.ofNullable(folder.checkpoint()).ifPresent(saved -> weights.read(saved.files()));
        var start =
            new TrainingListener.Start(
                Phase.TRAIN,
                Set.of(),
                terms.getCount(),
                terms.getSum(),
                epochs.count(),
                epochs.total(),
                0);
        new EpochLoop<>(step, epochs, start, b::takeScores, listener).run(folder, weights::write);
        Ranks.onFirst(
            () -> {
              folder.drawCurves();
              folder.finish();
            });
      }
    }
    weights.read(AtomicFolder.open(path));
  }

  /**
   * The settings of a loop.
   *
   * @param <T> an example
   */
  public static final class Builder<T> {
    private final Device device;
    private final Batches<T> batches;
    private final Loss<T, ?> loss;
    private final SequencedMap<String, DoubleSupplier> scores = new LinkedHashMap<>();
    private final Map<String, String> settings = new TreeMap<>();
    private OptimizerSettings rates = OptimizerSettings.of().withWeightDecay(0.01).withClipNorm(1);
    private BiFunction<Device, OptimizerSettings, Optimizer> optimizer = TrainStep.adamW(false);
    private LongFunction<Schedule> schedule = steps -> Schedule.warmUpThenDecay(steps, 0.1);
    private int epochs;
    private long maxSteps = Long.MAX_VALUE;
    private int passSize = Integer.MAX_VALUE;
    private long seed = 1;
    private long checkpointSteps;
    private Destination.Mode mode = Destination.Mode.CREATE;

    private Builder(Device device, Batches<T> batches, Loss<T, ?> loss) {
      this.device = device;
      this.batches = batches;
      this.loss = loss;
    }

    /** Adds parameters to train, at their own peak rate. They must have their first values. */
    public Builder<T> train(Parameters parameters, double rate) {
      return train(ParameterGroup.of(parameters, rate));
    }

    /** Adds a group. A parameter that is in several follows the last. */
    public Builder<T> train(ParameterGroup group) {
      rates = rates.with(group);
      return this;
    }

    /** Passes over the data. The default is 3, or as many as {@link #maxSteps} needs. */
    public Builder<T> epochs(int epochs) {
      this.epochs = (int) SettingNames.requirePositive("`epochs`", epochs);
      return this;
    }

    /** Updates, unless {@link #epochs} ends the run sooner. */
    public Builder<T> maxSteps(int steps) {
      maxSteps = SettingNames.requirePositive("`maxSteps`", steps);
      return this;
    }

    /** Rates rise in a line over this share of the steps, 0.1 by default, and then fall to zero. */
    public Builder<T> warmup(double share) {
      if (!(share >= 0 && share <= 1)) {
        throw new InvalidInputException("`warmup` is " + share + ". Give a share from 0 to 1.");
      }
      return schedule(steps -> Schedule.warmUpThenDecay(steps, share));
    }

    /** Any other schedule, given the number of steps in the run. */
    public Builder<T> schedule(LongFunction<Schedule> forSteps) {
      schedule = forSteps;
      return this;
    }

    /** Scales all gradients down together when their norm passes this. The default is 1. */
    public Builder<T> clipNorm(double maxNorm) {
      rates = rates.withClipNorm(maxNorm);
      return this;
    }

    /** Applies to weights and embeddings, not to biases and norms. The default is 0.01. */
    public Builder<T> weightDecay(double decay) {
      rates = rates.withWeightDecay(decay);
      return this;
    }

    /** Makes the optimiser, in place of {@link AdamW}. The loop closes it. */
    public Builder<T> optimizer(BiFunction<Device, OptimizerSettings, Optimizer> factory) {
      optimizer = factory;
      return setting("optimizer", "your own");
    }

    /**
     * Accumulates gradients: a batch goes through the model in passes of at most so many examples,
     * or so much {@link Loss#size}. Passes are also halved when the device has no room, unless that
     * would change the loss.
     */
    public Builder<T> passSize(int most) {
      passSize = (int) SettingNames.requirePositive("`passSize`", most);
      return this;
    }

    /** Fixes dropout. The default is 1. */
    public Builder<T> seed(long seed) {
      this.seed = seed;
      return this;
    }

    /** Adds a dev score, which is taken after each epoch. The first decides: higher is better. */
    public Builder<T> score(String name, DoubleSupplier score) {
      scores.put(name, score);
      return this;
    }

    /** Records something else that decides the result. A run is not resumed if it has changed. */
    public Builder<T> setting(String name, Object value) {
      settings.put(name, value.toString());
      return this;
    }

    /** Steps between checkpoints. The default is one every three minutes. */
    public Builder<T> checkpointSteps(long steps) {
      checkpointSteps = SettingNames.requirePositive("`checkpointSteps`", steps);
      return this;
    }

    /** Goes on with an unfinished run in the folder. After a finished one, loads its weights. */
    public Builder<T> resume() {
      mode = Destination.Mode.RESUME;
      return this;
    }

    /** Replaces the run in the folder, instead of resuming or refusing. */
    public Builder<T> overwrite() {
      mode = Destination.Mode.OVERWRITE;
      return this;
    }

    /**
     * Returns the loop.
     *
     * @throws InvalidInputException if there is nothing to {@link #train}
     */
    public TrainingLoop build() {
      if (rates.groups().isEmpty()) {
        throw new InvalidInputException("There is nothing to train. Name parameters with train().");
      }
      Builder<T> copy = new Builder<>(device, batches, loss);
      copy.scores.putAll(scores);
      copy.settings.putAll(settings);
      copy.rates = rates;
      copy.optimizer = optimizer;
      copy.schedule = schedule;
      copy.epochs = epochs;
      copy.maxSteps = maxSteps;
      copy.passSize = passSize;
      copy.seed = seed;
      copy.checkpointSteps = checkpointSteps;
      copy.mode = mode;
      return new TrainingLoop(copy);
    }

    private SequencedMap<String, Double> takeScores() {
      SequencedMap<String, Double> values = new LinkedHashMap<>();
      scores.forEach((name, score) -> values.put(name, score.getAsDouble()));
      return values;
    }

    /**
     * All that a resumed run must repeat. A schedule is code, so five of its values stand for it.
     */
    private Map<String, String> describe(
        Epochs<T> run, LongSummaryStatistics terms, long examples, Schedule factors) {
      Map<String, String> all = new TreeMap<>();
      all.put("batches", "%d examples of %d terms".formatted(terms.getCount(), terms.getSum()));
      all.put(Destination.EXAMPLES, "%016x".formatted(examples));
      all.put("epochs", "%d, of %d steps in all".formatted(run.count(), run.total()));
      all.put("rates", rates.groups().stream().map(ParameterGroup::rate).toList().toString());
      all.put(
          "schedule",
          LongStream.of(0, 1, 4, 8, 15)
              .mapToObj(sixteenth -> (float) factors.factor(run.total() * sixteenth / 16))
              .toList()
              .toString());
      all.put("clip-norm", SettingNames.of(rates.clipNorm()));
      all.put("weight-decay", SettingNames.of(rates.weightDecay()));
      all.put("seed", Long.toString(seed));
      all.put("score", scores.isEmpty() ? "none" : scores.firstEntry().getKey());
      settings.forEach((name, value) -> all.merge(name, value, (a, b) -> a + "; " + b));
      return all;
    }
  }
}
