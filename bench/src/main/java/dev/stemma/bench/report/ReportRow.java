package dev.stemma.bench.report;

import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;

/**
 * A figure, and perhaps what it is set against.
 *
 * @param others measured in the same rounds. The ratio is to the first
 * @param share whether that is a whole or a limit, not a rival
 */
public record ReportRow(ChartSeries figure, List<ChartSeries> others, boolean share) {
  public static ReportRow alone(ChartSeries figure) {
    return new ReportRow(figure, List.of(), false);
  }

  public static ReportRow shareOf(ChartSeries figure, ChartSeries limit) {
    return new ReportRow(figure, List.of(limit), true);
  }

  public static ReportRow versus(ChartSeries figure, ChartSeries rival) {
    return new ReportRow(figure, List.of(rival), false);
  }

  public static ReportRow grown(String name, String unit, double large, double small) {
    return versus(
        ChartSeries.of(name, unit, large), ChartSeries.of("the small file's", unit, small));
  }

  /** The median of the rounds' ratios. */
  public double ratio() {
    return figure.over(others.getFirst()).median();
  }

  /** As in "fill: 20 GB/s, 80% of bandwidth". */
  public String summary() {
    String own = figure.name() + ": " + figureText();
    return others.isEmpty()
        ? own
        : own + ", " + ratioText() + (share ? " of " : " ") + others.getFirst().name();
  }

  String othersText() {
    return others.stream()
        .map(other -> other.name() + ", " + number(other.median()))
        .collect(Collectors.joining("; "));
  }

  String ratioText() {
    if (others.isEmpty()) {
      return "";
    }
    return share ? number(100 * ratio(), 2) + "%" : String.format(Locale.ROOT, "%,.2f×", ratio());
  }

  String figureText() {
    return number(figure.median()) + " " + figure.unit();
  }

  static String number(double value) {
    return value == Math.rint(value) ? number(value, 1) : number(value, 3);
  }

  /** With at least so many significant digits. */
  private static String number(double value, int digits) {
    int decimals = value == 0 ? 0 : digits - 1 - (int) Math.floor(Math.log10(Math.abs(value)));
    return String.format(Locale.ROOT, "%,." + Math.clamp(decimals, 0, 6) + "f", value);
  }
}
