package dev.stemma.cli.internal;

import dev.stemma.tensor.Device;
import dev.stemma.train.Phase;
import dev.stemma.train.TrainingListener;
import dev.stemma.train.internal.Destination;
import dev.stemma.train.internal.Flags;
import dev.stemma.train.internal.Trainer;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** Tells the user how training goes. */
final class TrainingDisplay implements TrainingListener {
  /** The loss and the speed shown are means over about this many steps. */
  private static final int SMOOTHING_STEPS = 30;

  private final StatusLine status;
  private final String device;
  private long totalSteps;
  private int epochs;
  private long firstStep;
  private long startedNanos;
  private double loss;
  private double wordsPerSecond;

  TrainingDisplay(StatusLine status, Device device) {
    this.status = status;
    this.device = device.description();
  }

  /** Runs a job, which tells whether there was anything to do. */
  static void show(Streams streams, DeviceFlags flags, Destination out, Predicate<Trainer> job) {
    flags.use(
        streams,
        device -> {
          try (StatusLine status = new StatusLine(streams)) {
            boolean trained = job.test(new Trainer(device, new TrainingDisplay(status, device)));
            status.print(
                trained
                    ? "The model is in " + out.folder()
                    : "Nothing to resume: " + out.folder() + " holds a finished model.");
          }
        });
  }

  @Override
  public void started(Start start) {
    totalSteps = start.steps();
    epochs = start.epochs();
    firstStep = start.stepsDone();
    startedNanos = System.nanoTime();
    status.print(
        "%s on %,d sentences (%,d words): %s; %s%,d steps"
            .formatted(
                start.phase() == Phase.PRETRAIN ? "Pretraining" : "Training",
                start.sentences(),
                start.words(),
                start.tasks().stream().map(Flags::of).collect(Collectors.joining(", ")),
                start.phase() == Phase.SEGMENT ? "" : epochs + " epoch(s), ",
                totalSteps));
    status.print("Device: " + device);
    if (firstStep > 0) {
      status.print("Resuming after step " + firstStep);
    }
  }

  @Override
  public void stepped(Progress progress) {
    long taken = progress.step() - firstStep;
    double weight = 1.0 / Math.min(taken, SMOOTHING_STEPS);
    loss += weight * (progress.loss() - loss);
    wordsPerSecond += weight * (progress.wordsPerSecond() - wordsPerSecond);
    double secondsPerStep = (System.nanoTime() - startedNanos) / 1e9 / taken;
    status.update(
        (double) progress.step() / totalSteps,
        "epoch %d/%d, step %d/%d, loss %.3f, %,.0f words/s, %s"
            .formatted(
                progress.epoch(),
                epochs,
                progress.step(),
                totalSteps,
                loss,
                wordsPerSecond,
                StatusLine.timeLeft(secondsPerStep * (totalSteps - progress.step()))));
  }

  @Override
  public void evaluated(Evaluation dev) {
    String scores =
        dev.scores().entrySet().stream()
            .map(score -> "%s %.2f".formatted(score.getKey(), score.getValue()))
            .collect(Collectors.joining(", "));
    status.print(
        "%s: dev %s%s"
            .formatted(
                dev.phase() == Phase.SEGMENT ? "Segmenter" : "Epoch " + dev.epoch(),
                scores,
                dev.best() ? " (saved)" : ""));
  }

  @Override
  public void noted(String note) {
    status.print(note);
  }
}
