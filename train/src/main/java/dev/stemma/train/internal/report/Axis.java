package dev.stemma.train.internal.report;

import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.DoubleStream;
import java.util.stream.LongStream;

/**
 * An axis of a {@link Chart}.
 *
 * @param from the value at the left or at the bottom
 * @param ticks the labels, by their values
 * @param isNamed whether its places are names, at 0, 1, 2 and so on
 */
public record Axis(
    String title, double from, double to, Map<Double, String> ticks, boolean isNamed) {
  /** From a round number below the values to one above. */
  public static Axis around(String title, DoubleStream values) {
    DoubleSummaryStatistics range = values.summaryStatistics();
    double step = roundStep(Math.max(range.getMax() - range.getMin(), 0.1) / 7);
    long first = (long) Math.floor(range.getMin() / step - 0.01);
    return numbers(title, step, first, (long) Math.ceil(range.getMax() / step + 0.01));
  }

  public static Axis fromZero(String title, double most) {
    double step = roundStep(Math.max(1, most / 7));
    return numbers(title, step, 0, Math.max(1, (long) Math.ceil(most / step)));
  }

  /** From left to right. */
  public static Axis columns(String title, List<String> names) {
    return new Axis(title, -0.5, names.size() - 0.5, places(names), true);
  }

  /** From top to bottom, with room for long names. */
  public static Axis rows(List<String> names) {
    return new Axis("", names.size() - 0.5, -0.5, places(names), true);
  }

  double share(double value) {
    return (value - from) / (to - from);
  }

  private static Map<Double, String> places(List<String> names) {
    Map<Double, String> ticks = new TreeMap<>();
    names.forEach(name -> ticks.put((double) ticks.size(), name));
    return ticks;
  }

  private static Axis numbers(String title, double step, long first, long last) {
    String format = step >= 1 ? "%.0f" : step >= 0.1 ? "%.1f" : "%.2f";
    Map<Double, String> ticks = new TreeMap<>();
    LongStream.rangeClosed(first, last)
        .forEach(i -> ticks.put(i * step, String.format(Locale.ROOT, format, i * step)));
    return new Axis(title, first * step, last * step, ticks, false);
  }

  /** The next of 1, 2, 5, 10, 20 and so on, or of their tenths. */
  private static double roundStep(double least) {
    double decade = Math.pow(10, Math.floor(Math.log10(least)));
    return decade
        * DoubleStream.of(1, 2, 5).filter(m -> m * decade >= least).findFirst().orElse(10);
  }
}
