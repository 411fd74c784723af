package dev.stemma.train;

import dev.stemma.train.internal.loop.SettingNames;
import java.time.Duration;
import java.util.Locale;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/** Tells how a run goes in lines of text, as {@code stemma train} does. */
public class ProgressPrinter implements TrainingListener {
  /** The loss and the speed shown are means over about this many steps. */
  private static final int SMOOTHING_STEPS = 30;

  private static final Duration BETWEEN_LINES = Duration.ofSeconds(30);

  private final Consumer<String> lines;
  private String unit = "";
  private long totalSteps;
  private int epochs;
  private long firstStep;
  private long startedNanos;
  private long printedNanos;
  private double loss;
  private double speed;

  /** Gives each line to a consumer, such as {@code System.err::println} or a logger's method. */
  public ProgressPrinter(Consumer<String> lines) {
    this.lines = lines;
  }

  /**
   * Hears of each update, and prints a line every 30 seconds. Override it to draw a bar.
   *
   * @param share of the phase that is done
   */
  protected void status(double share, String text) {
    if (System.nanoTime() - printedNanos > BETWEEN_LINES.toNanos()) {
      printedNanos = System.nanoTime();
      lines.accept(text);
    }
  }

  @Override
  public void started(Start start) {
    totalSteps = start.steps();
    epochs = start.epochs();
    firstStep = start.stepsDone();
    startedNanos = printedNanos = System.nanoTime();
    boolean parser = !start.tasks().isEmpty();
    unit = parser ? "words" : start.words() == start.sentences() ? "examples" : "terms";
    String tasks = start.tasks().stream().map(SettingNames::of).collect(Collectors.joining(", "));
    lines.accept(
        String.format(
            Locale.ROOT,
            "%s on %,d %s %s%,d steps",
            start.phase() == Phase.PRETRAIN ? "Pretraining" : "Training",
            start.sentences(),
            parser
                ? String.format(Locale.ROOT, "sentences (%,d words): %s;", start.words(), tasks)
                : "examples:",
            start.phase() == Phase.SEGMENT ? "" : epochs + " epoch(s), ",
            totalSteps));
    if (firstStep > 0) {
      lines.accept("Resuming after step " + firstStep);
    }
  }

  @Override
  public void stepped(Progress progress) {
    long taken = progress.step() - firstStep;
    double weight = 1.0 / Math.min(taken, SMOOTHING_STEPS);
    loss += weight * (progress.loss() - loss);
    speed += weight * (progress.wordsPerSecond() - speed);
    Duration left =
        Duration.ofNanos((System.nanoTime() - startedNanos) / taken)
            .multipliedBy(totalSteps - progress.step());
    status(
        (double) progress.step() / totalSteps,
        String.format(
            Locale.ROOT,
            "epoch %d/%d, step %d/%d, loss %.3f, %,.0f %s/s, %d:%02d:%02d left",
            progress.epoch(),
            epochs,
            progress.step(),
            totalSteps,
            loss,
            speed,
            unit,
            left.toHours(),
            left.toMinutesPart(),
            left.toSecondsPart()));
  }

  @Override
  public void evaluated(Evaluation dev) {
    String format = unit.equals("words") ? "%s %.2f" : "%s %.4g";
    String scores =
        dev.scores().entrySet().stream()
            .map(score -> String.format(Locale.ROOT, format, score.getKey(), score.getValue()))
            .collect(Collectors.joining(", "));
    String whose = dev.phase() == Phase.SEGMENT ? "Segmenter" : "Epoch " + dev.epoch();
    lines.accept(whose + ": dev " + scores + (dev.best() ? " (saved)" : ""));
  }

  @Override
  public void noted(String note) {
    lines.accept(note);
  }
}
