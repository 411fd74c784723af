package dev.stemma.train.internal;

import dev.stemma.train.DivergedException;
import dev.stemma.train.Phase;
import dev.stemma.train.TrainingListener;
import dev.stemma.train.TrainingListener.Evaluation;
import dev.stemma.train.TrainingListener.Progress;
import dev.stemma.train.TrainingListener.Start;
import dev.stemma.train.internal.TrainStep.Batch;
import dev.stemma.train.internal.TrainStep.Result;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.SequencedMap;
import java.util.concurrent.CancellationException;
import java.util.function.Supplier;

/** The one loop. It takes any model through its epochs, from its start or from a checkpoint. */
final class EpochLoop<T, E> {
  /** What a run keeps. The defaults keep nothing. */
  interface Writer extends AutoCloseable {
    Writer NONE = new Writer() {};

    default void log(Progress progress, float gradientNorm, long ofSteps) {}

    /** Keeps the model if its score is the best so far, and tells whether it is. */
    default boolean offer(long steps, double score) {
      return true;
    }

    default void log(Evaluation evaluation) {}

    default boolean isCheckpointDue(long steps) {
      return false;
    }

    default void checkpoint(long steps) {}

    default void end(long steps) {}

    @Override
    default void close() {}
  }

  private record Unread(int epoch, long step, long terms, Supplier<Result> result) {}

  private final TrainStep<T, E> step;
  private final Epochs<T> epochs;
  private final Supplier<SequencedMap<String, Double>> dev;
  private final Writer writer;
  private final TrainingListener listener;
  private final long total;
  private final Queue<Unread> unread = new ArrayDeque<>();
  private Phase phase = Phase.TRAIN;
  private long lastNanos;

  /** {@code dev} gives no scores where there is no dev data. */
  EpochLoop(
      TrainStep<T, E> step,
      Epochs<T> epochs,
      Supplier<SequencedMap<String, Double>> dev,
      Writer writer,
      TrainingListener listener) {
    this.step = step;
    this.epochs = epochs;
    this.dev = dev;
    this.writer = writer;
    this.listener = listener;
    this.total = epochs.total();
  }

  void run(Start start, long done) {
    phase = start.phase();
    listener.started(
        new Start(
            phase, start.tasks(), start.sentences(), start.words(), start.epochs(), total, done));
    int ranks = step.group().size();
    listener.noted(
        "Device: "
            + step.device().description()
            + (ranks > 1 ? ", on each of " + ranks + " ranks" : ""));
    // A GPU has the next step in its queue before this one's loss is waited for.
    int lag = step.device().name().equals("cuda") ? 1 : 0;
    try (Prefetcher<Batch<E>> batches =
        new Prefetcher<>(to -> epochs.forEachAfter(done, raw -> to.accept(step.prepare(raw))))) {
      long steps = done;
      long end = 0;
      lastNanos = System.nanoTime();
      for (int epoch = 1; epoch <= start.epochs(); epoch++) {
        for (end += epochs.steps().get(epoch - 1); steps < end; ) {
          Batch<E> batch = batches.next();
          Supplier<Result> result = step.run(batch, steps++);
          unread.add(new Unread(epoch, steps, batch.terms(), result));
          readAllBut(steps == end ? 0 : lag);
          if (steps == end && step.group().rank() == 0) {
            evaluate(epoch, steps);
          }
          if (steps < total) {
            stopOrSave(steps);
          }
        }
      }
    }
    step.group().barrier(0); // Every rank has its last sums before any lets go of its links.
    writer.end(total);
  }

  /**
   * Whatever saves must first read all, so that nothing is saved after a loss that is no number.
   */
  private void readAllBut(int newest) {
    while (unread.size() > newest) {
      Unread taken = unread.remove();
      Result result = taken.result.get();
      if (!Float.isFinite(result.loss()) || !Float.isFinite(result.gradientNorm())) {
        throw new DivergedException(taken.step);
      }
      long now = System.nanoTime();
      long speed = Math.round(taken.terms * 1e9 / Math.max(1, now - lastNanos));
      lastNanos = now;
      Progress progress = new Progress(phase, taken.epoch, taken.step, result.loss(), speed);
      writer.log(progress, result.gradientNorm(), total);
      listener.stepped(progress);
    }
  }

  private void evaluate(int epoch, long steps) {
    SequencedMap<String, Double> scores = dev.get();
    if (!scores.isEmpty()) {
      boolean best = writer.offer(steps, scores.firstEntry().getValue());
      Evaluation evaluation = new Evaluation(phase, epoch, steps, scores, best);
      writer.log(evaluation);
      listener.evaluated(evaluation);
    }
    lastNanos = System.nanoTime();
  }

  private void stopOrSave(long steps) {
    if (Thread.currentThread().isInterrupted()) { // It would close the files of a checkpoint.
      throw new CancellationException("The training was interrupted");
    }
    long[] anyRank = {listener.isCancelled() ? 1 : 0, writer.isCheckpointDue(steps) ? 1 : 0};
    step.group().or(anyRank);
    boolean cancelled = anyRank[0] != 0;
    if (cancelled || anyRank[1] != 0) {
      readAllBut(0);
      writer.checkpoint(steps);
      lastNanos = System.nanoTime();
    }
    if (cancelled) {
      step.group().barrier(0);
      throw new CancellationException("The training was cancelled");
    }
  }
}
