package dev.stemma.train.internal.loop;

import dev.stemma.train.DivergedException;
import dev.stemma.train.TrainingListener;
import dev.stemma.train.TrainingListener.Evaluation;
import dev.stemma.train.TrainingListener.Progress;
import dev.stemma.train.TrainingListener.Start;
import dev.stemma.train.internal.loop.TrainStep.Batch;
import dev.stemma.train.internal.loop.TrainStep.Result;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.SequencedMap;
import java.util.concurrent.CancellationException;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Takes a model through its epochs: a step for each batch, dev scores after each epoch, and a
 * checkpoint every few minutes. Every rank runs it, and rank 0 scores and writes.
 */
public final class EpochLoop<T, E> {
  private static final Duration BETWEEN_CHECKPOINTS = Duration.ofMinutes(3);

  /** A longer run logs every second step, every third and so on. */
  private static final long MOST_LOGGED_STEPS = 20_000;

  /** A step that a GPU may still be computing. */
  private record Pending(int epoch, long step, long terms, Supplier<Result> result) {}

  private final TrainStep<T, E> step;
  private final Epochs<T> epochs;
  private final Start start;
  private final Supplier<SequencedMap<String, Double>> dev;
  private final TrainingListener listener;
  private final Queue<Pending> pending = new ArrayDeque<>();
  private @Nullable RunFolder out;
  private Consumer<Path> model = _ -> {};
  private long steps;
  private double best = RunState.NO_SCORE;
  private long lastStepNanos;
  private long lastCheckpointNanos;

  /** The first score of {@code dev} chooses the best epoch. With no dev data it gives none. */
  public EpochLoop(
      TrainStep<T, E> step,
      Epochs<T> epochs,
      Start start,
      Supplier<SequencedMap<String, Double>> dev,
      TrainingListener listener) {
    this.step = step;
    this.epochs = epochs;
    this.start = start;
    this.dev = dev;
    this.listener = listener;
  }

  /**
   * Goes on from the folder's checkpoint, if it has one, and leaves the best model there.
   *
   * @param model writes the model as it now is to an empty folder. The caller has read the
   *     checkpoint's
   */
  public void run(RunFolder folder, Consumer<Path> model) {
    this.out = step.group().rank() == 0 ? folder : null;
    this.model = model;
    RunState saved = folder.checkpoint();
    if (saved != null) {
      saved.restore(step.optimizer(), epochs.total());
      steps = saved.steps();
      best = saved.bestScore();
    }
    if (out != null && best != RunState.NO_SCORE && !out.holdsGoodModel()) {
      listener.noted(
          "The best model so far, in %s, is missing or damaged. The epochs to come choose another."
              .formatted(out.path()));
      best = RunState.NO_SCORE;
    }
    step.computeIn(folder.precision(step.device()));
    run();
  }

  /** Trains. Called alone, it writes nothing and leaves the last weights in the model. */
  public void run() {
    announce();
    // A GPU has the next step in its queue before this one's loss is waited for.
    int lag = step.device().traits().asynchronous() ? 1 : 0;
    long done = steps;
    try (Prefetcher<Batch<E>> batches =
        new Prefetcher<>(to -> epochs.forEachAfter(done, raw -> to.accept(step.prepare(raw))))) {
      lastStepNanos = lastCheckpointNanos = System.nanoTime();
      long end = 0;
      for (int epoch = 1; epoch <= epochs.count(); epoch++) {
        end += epochs.steps().get(epoch - 1);
        while (steps < end) {
          Batch<E> batch = batches.next();
          Supplier<Result> result = step.run(batch, steps++);
          pending.add(new Pending(epoch, steps, batch.terms(), result));
          reportAllBut(steps == end ? 0 : lag);
          if (steps == end && step.group().rank() == 0) {
            evaluate(epoch);
          }
          if (steps < start.steps()) {
            saveOrStop();
          }
        }
      }
    }
    step.group().barrier(0); // Every rank has its last sums before any lets go of its links.
    if (best == RunState.NO_SCORE) {
      save(folder -> folder.saveModel(model, steps));
    }
  }

  private void announce() {
    listener.started(
        new Start(
            start.phase(),
            start.tasks(),
            start.sentences(),
            start.words(),
            start.epochs(),
            start.steps(),
            steps));
    int ranks = step.group().size();
    String where = ranks > 1 ? ", on each of " + ranks + " ranks" : "";
    listener.noted("Device: " + step.device().description() + where);
  }

  private void reportAllBut(int newest) {
    while (pending.size() > newest) {
      Pending taken = pending.remove();
      Result result = taken.result.get();
      if (!Float.isFinite(result.loss()) || !Float.isFinite(result.gradientNorm())) {
        throw new DivergedException(taken.step);
      }
      long now = System.nanoTime();
      long speed = Math.round(taken.terms * 1e9 / Math.max(1, now - lastStepNanos));
      lastStepNanos = now;
      var progress = new Progress(start.phase(), taken.epoch, taken.step, result.loss(), speed);
      if (out != null && taken.step % Math.ceilDiv(start.steps(), MOST_LOGGED_STEPS) == 0) {
        out.log().add(progress, result.gradientNorm(), step.rate(taken.step - 1));
      }
      listener.stepped(progress);
    }
  }

  private void evaluate(int epoch) {
    SequencedMap<String, Double> scores = dev.get();
    if (!scores.isEmpty()) {
      double score = scores.firstEntry().getValue();
      boolean better = score > best && Double.isFinite(score);
      if (better) {
        best = score;
        save(folder -> folder.saveModel(model, steps));
      }
      var evaluation = new Evaluation(start.phase(), epoch, steps, scores, better);
      if (out != null) {
        out.log().add(evaluation);
      }
      listener.evaluated(evaluation);
    }
    lastStepNanos = System.nanoTime();
  }

  private void saveOrStop() {
    if (Thread.currentThread().isInterrupted()) { // It would close the files of a checkpoint.
      throw new CancellationException("The training was interrupted");
    }
    long[] anyRank = {listener.isCancelled() ? 1 : 0, isCheckpointDue() ? 1 : 0};
    step.group().or(anyRank);
    boolean cancelled = anyRank[0] != 0;
    if (cancelled || anyRank[1] != 0) {
      reportAllBut(0); // Nothing is saved after a loss that is no number.
      save(folder -> folder.saveCheckpoint(model, step.optimizer(), steps, best));
      lastStepNanos = lastCheckpointNanos = System.nanoTime();
    }
    if (cancelled) {
      step.group().barrier(0);
      throw new CancellationException("The training was cancelled");
    }
  }

  private boolean isCheckpointDue() {
    return out != null
        && (out.checkpointSteps() > 0
            ? steps % out.checkpointSteps() == 0
            : System.nanoTime() - lastCheckpointNanos > BETWEEN_CHECKPOINTS.toNanos());
  }

  private void save(Consumer<RunFolder> writing) {
    if (out != null) {
      if (!step.hasFiniteWeights()) { // An update can ruin them a step before the loss shows it.
        throw new DivergedException(steps);
      }
      writing.accept(out);
    }
  }
}
