package dev.stemma.train;

import dev.stemma.nn.AdamW;
import dev.stemma.nn.Optimizer;
import dev.stemma.nn.OptimizerSettings;
import dev.stemma.nn.ParameterGroup;
import dev.stemma.nn.Parameters;
import dev.stemma.nn.Schedule;
import dev.stemma.tensor.Device;
import dev.stemma.tensor.InvalidInputException;
import dev.stemma.train.internal.Destination;
import dev.stemma.train.internal.Hyperparameter;
import dev.stemma.train.internal.OwnModelRun;
import dev.stemma.train.internal.Ranks;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.SequencedMap;
import java.util.TreeMap;
import java.util.concurrent.CancellationException;
import java.util.function.BiFunction;
import java.util.function.DoubleSupplier;
import java.util.function.LongFunction;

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
  private final OwnModelRun<?> run;
  private final Destination.Mode mode;
  private final long checkpointSteps;

  private TrainingLoop(OwnModelRun<?> run, Destination.Mode mode, long checkpointSteps) {
    this.run = run;
    this.mode = mode;
    this.checkpointSteps = checkpointSteps;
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
    run.run(new Destination(folder, mode, checkpointSteps), Ranks.heardOnFirst(listener));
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
    private BiFunction<Device, OptimizerSettings, Optimizer> optimizer =
        (on, chosen) -> AdamW.builder(chosen).build(on);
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
      this.epochs = (int) Hyperparameter.EPOCHS.check(epochs);
      return this;
    }

    /** Updates, unless {@link #epochs} ends the run sooner. */
    public Builder<T> maxSteps(int steps) {
      maxSteps = (long) Hyperparameter.MAX_STEPS.check(steps);
      return this;
    }

    /** Rates rise in a line over this share of the steps, 0.1 by default, and then fall to zero. */
    public Builder<T> warmup(double share) {
      Hyperparameter.WARMUP.check(share);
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
     * or so much {@link Loss#size}. Passes are also halved whenever the device has no room.
     */
    public Builder<T> passSize(int most) {
      passSize = (int) Hyperparameter.requirePositive("`passSize`", most);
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
      checkpointSteps = Hyperparameter.requirePositive("`checkpointSteps`", steps);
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
      int mostEpochs = epochs > 0 ? epochs : maxSteps == Long.MAX_VALUE ? 3 : (int) maxSteps;
      return new TrainingLoop(
          new OwnModelRun<>(
              device,
              batches,
              loss,
              rates,
              schedule,
              optimizer,
              mostEpochs,
              maxSteps,
              passSize,
              seed,
              new LinkedHashMap<>(scores),
              Map.copyOf(settings)),
          mode,
          checkpointSteps);
    }
  }
}
