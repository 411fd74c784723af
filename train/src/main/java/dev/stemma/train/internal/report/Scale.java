package dev.stemma.train.internal.report;

import java.util.Locale;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

/** An axis of numbers that begins and ends on a round one. */
public record Scale(double step, int firstTick, int lastTick) {
  public static Scale around(double least, double most) {
    double step = roundStep(Math.max(most - least, 0.1) / 7);
    return new Scale(
        step, (int) Math.floor(least / step - 0.01), (int) Math.ceil(most / step + 0.01));
  }

  public static Scale fromZero(double most) {
    double step = roundStep(most / 7);
    return new Scale(step, 0, (int) Math.ceil(most / step));
  }

  public double[] ticks() {
    return IntStream.rangeClosed(firstTick, lastTick).mapToDouble(tick -> tick * step).toArray();
  }

  /** From 0 at the first tick to 1 at the last. */
  public double share(double value) {
    return (value / step - firstTick) / (lastTick - firstTick);
  }

  public String label(double tick) {
    return String.format(Locale.ROOT, step >= 1 ? "%.0f" : step >= 0.1 ? "%.1f" : "%.2f", tick);
  }

  /** The next of 1, 2, 5, 10, 20 and so on, or of their tenths. */
  private static double roundStep(double least) {
    double decade = Math.pow(10, Math.floor(Math.log10(least)));
    return DoubleStream.of(1, 2, 5)
        .map(m -> m * decade)
        .filter(s -> s >= least)
        .findFirst()
        .orElse(10 * decade);
  }
}
