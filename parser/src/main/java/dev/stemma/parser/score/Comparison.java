package dev.stemma.parser.score;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.stemma.tensor.InvalidInputException;
import dev.stemma.tensor.internal.Json;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.function.DoubleFunction;

/**
 * Whether system B is really better than system A, or only on this sample of sentences. The
 * intervals come from a paired bootstrap over the gold sentences, and the p-value from a paired
 * permutation test, which stays valid however few they are.
 */
public final class Comparison {
  /** The number of resamples, unless another is given. */
  public static final int DEFAULT_SAMPLES = 10_000;

  private static final int FEWEST_SAMPLES = 100;
  private static final int MOST_SAMPLES = 1_000_000;
  private static final int FEW_SENTENCES = 30;

  /**
   * A figure in percent, with its 95% percentile interval.
   *
   * @param value on the whole test set
   * @param low the 2.5th percentile of the resamples
   * @param high the 97.5th
   */
  public record Estimate(double value, double low, double high) {}

  /**
   * One metric.
   *
   * @param a the F1 of A
   * @param b the F1 of B
   * @param difference B's F1 less A's
   * @param p how often a difference as large, either way, arises when each sentence's two parses
   *     are swapped at random
   */
  public record Row(Estimate a, Estimate b, Estimate difference, double p) {}

  private final Evaluation a;
  private final Evaluation b;
  private final int samples;
  private final Map<Metric, Row> rows = new EnumMap<>(Metric.class);

  private Comparison(Evaluation a, Evaluation b, int samples, long seed) {
    this.a = a;
    this.b = b;
    this.samples = samples;
    Map<Metric, Resampling> metrics = new EnumMap<>(Metric.class);
    for (Metric metric : Metric.values()) {
      metrics.put(metric, new Resampling(a.bySentence(metric), b.bySentence(metric), samples));
    }
    Resampling.run(metrics.values(), a.sentences(), samples, seed);
    metrics.forEach((metric, resampling) -> rows.put(metric, resampling.result()));
  }

  /** Compares two evaluations with {@link #DEFAULT_SAMPLES} resamples and the seed 1. */
  public static Comparison of(Evaluation a, Evaluation b) {
    return of(a, b, DEFAULT_SAMPLES, 1);
  }

  /**
   * Compares two evaluations. The same seed gives the same figures.
   *
   * @throws InvalidInputException if their gold sentences or options differ, or there are under 100
   *     or over a million samples
   */
  public static Comparison of(Evaluation a, Evaluation b, int samples, long seed) {
    if (samples < FEWEST_SAMPLES || samples > MOST_SAMPLES) {
      throw new InvalidInputException(
          "`samples` is %d. Give a number from %d to %d."
              .formatted(samples, FEWEST_SAMPLES, MOST_SAMPLES));
    }
    if (!a.scorer().gold().source().equals(b.scorer().gold().source())
        || !a.scorer().options().equals(b.scorer().options())) {
      throw new InvalidInputException(
          "The two systems were scored differently. Use the same gold sentences and options for both.");
    }
    return new Comparison(a, b, samples, seed);
  }

  /** Returns the figures of a metric. */
  public Row of(Metric metric) {
    return Objects.requireNonNull(rows.get(metric));
  }

  /** Returns every metric for a terminal, and then the method, a string for each line. */
  public List<String> table() {
    Table table =
        new Table(
            "Metric", "A", "95% interval", "B", "95% interval", "B - A", "95% interval", "p", "");
    rows.forEach(
        (metric, row) ->
            table.add(
                metric.officialName(),
                row.a.value,
                interval(row.a, Scores::rounded),
                row.b.value,
                interval(row.b, Scores::rounded),
                Table.signed(row.difference.value),
                interval(row.difference, Table::signed),
                rounded(row.p),
                isCopied(metric) ? "copied" : ""));
    List<String> lines = new ArrayList<>(table.lines());
    lines.add("");
    lines.addAll(method());
    return lines;
  }

  /**
   * Returns a JSON object from the official names to unrounded {@link Row}s, in which a metric that
   * rests on copied columns has {@code "copied": true}.
   */
  public String json() {
    ObjectNode json = Json.object();
    rows.forEach(
        (metric, row) -> {
          ObjectNode figures = json.putObject(metric.officialName());
          put(figures.putObject("a"), row.a);
          put(figures.putObject("b"), row.b);
          put(figures.putObject("difference"), row.difference);
          figures.put("p", row.p);
          if (isCopied(metric)) {
            figures.put("copied", true);
          }
        });
    return json.toString();
  }

  List<Evaluation> systems() {
    return List.of(a, b);
  }

  List<String> method() {
    List<String> lines = new ArrayList<>();
    lines.add(
        "Intervals: paired bootstrap over %d gold sentences, %d resamples."
            .formatted(a.sentences(), samples));
    lines.add("p: two-sided paired permutation test, with as many random swaps.");
    if (a.sentences() < FEW_SENTENCES) {
      lines.add("With so few sentences the intervals are too narrow. Go by p.");
    }
    return lines;
  }

  static String interval(Estimate estimate, DoubleFunction<String> spelling) {
    return "[" + spelling.apply(estimate.low) + ", " + spelling.apply(estimate.high) + "]";
  }

  static String rounded(double p) {
    return String.format(Locale.ROOT, "%.4f", Math.max(p, 0.0001));
  }

  boolean isCopied(Metric metric) {
    return a.scores().isCopied(metric) || b.scores().isCopied(metric);
  }

  private static void put(ObjectNode json, Estimate estimate) {
    json.put("value", estimate.value).put("low", estimate.low).put("high", estimate.high);
  }
}
