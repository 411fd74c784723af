package dev.stemma.train.internal;

import dev.stemma.tensor.internal.files.Records;
import dev.stemma.train.DivergedException;
import dev.stemma.train.TrainingListener;
import dev.stemma.train.TrainingListener.Evaluation;
import dev.stemma.train.TrainingListener.Progress;
import dev.stemma.train.internal.Checkpoint.Position;
import java.nio.file.Path;
import java.time.Duration;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** Keeps a run's log, its best model and its checkpoints in its folder. */
final class RunWriter implements EpochLoop.Writer {
  private static final Duration BETWEEN_CHECKPOINTS = Duration.ofMinutes(3);

  /** A longer run logs every second step, every third and so on. */
  private static final long MOST_LOGGED_STEPS = 20_000;

  private final RunFolder folder;
  private final TrainStep<?, ?> step;
  private final Consumer<Path> model;
  private final Provenance provenance;
  private final MetricsLog log;
  private final boolean adapting;
  private double bestScore;
  private long lastCheckpointNanos = System.nanoTime();

  /**
   * Only rank 0's keeps anything.
   *
   * @param model writes the weights as they now are to an empty folder
   */
  static EpochLoop.Writer open(
      RunFolder folder,
      Position from,
      TrainStep<?, ?> step,
      Consumer<Path> model,
      Supplier<Provenance> provenance,
      TrainingListener listener) {
    return Ranks.isFirst()
        ? new RunWriter(folder, from, step, model, provenance.get(), listener)
        : EpochLoop.Writer.NONE;
  }

  private RunWriter(
      RunFolder folder,
      Position from,
      TrainStep<?, ?> step,
      Consumer<Path> model,
      Provenance provenance,
      TrainingListener listener) {
    this.folder = folder;
    this.step = step;
    this.model = model;
    this.provenance = provenance;
    this.adapting = from.adapting();
    this.bestScore = from.bestScore();
    if (bestScore > Position.NO_SCORE && !folder.holdsGoodModel()) {
      // With nothing to keep, that score must not stop a later epoch from being saved.
      listener.noted(
          "The best model so far, in %s, is missing or damaged. The epochs to come choose another."
              .formatted(folder.model()));
      bestScore = Position.NO_SCORE;
    }
    this.log = new MetricsLog(RunFolder.metrics(folder.model()), from.logBytes());
  }

  /** Begins the log with that of an earlier stage. */
  void copyLog(Path run) {
    log.addAll(RunFolder.metrics(run));
  }

  @Override
  public void log(Progress progress, float gradientNorm, long ofSteps) {
    if (progress.step() % Math.ceilDiv(ofSteps, MOST_LOGGED_STEPS) == 0) {
      log.add(progress, gradientNorm, step.rate(progress.step() - 1));
    }
  }

  @Override
  public void log(Evaluation evaluation) {
    log.add(evaluation);
  }

  @Override
  public boolean offer(long steps, double score) {
    boolean best = score > bestScore && Double.isFinite(score);
    if (best) {
      bestScore = score;
      publish(steps);
    }
    return best;
  }

  @Override
  public boolean isCheckpointDue(long steps) {
    return folder.checkpointSteps() > 0
        ? steps % folder.checkpointSteps() == 0
        : System.nanoTime() - lastCheckpointNanos > BETWEEN_CHECKPOINTS.toNanos();
  }

  @Override
  public void checkpoint(long steps) {
    requireFiniteWeights(steps);
    Position position = new Position(steps, bestScore, log.syncedBytes(), adapting);
    folder.checkpoint().save(model, step.optimizer(), position);
    lastCheckpointNanos = System.nanoTime();
  }

  /** Where no score has chosen a model, the last weights are kept. */
  @Override
  public void end(long steps) {
    if (bestScore == Position.NO_SCORE) {
      publish(steps);
    }
  }

  @Override
  public void close() {
    log.close();
  }

  private void publish(long steps) {
    requireFiniteWeights(steps);
    folder.publish(
        model.andThen(
            files -> Records.write(files.resolve(Provenance.FILE), provenance.at(steps))));
  }

  /** An update can ruin the weights a step before the loss shows it. */
  private void requireFiniteWeights(long steps) {
    if (!step.hasFiniteWeights()) {
      throw new DivergedException(steps);
    }
  }
}
