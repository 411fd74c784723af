package dev.stemma.parser.score;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalDouble;
import java.util.Set;
import java.util.stream.Collectors;

/** The counts of every metric. */
public final class Scores {
  private static final String ROW = "%-11s|%10s |%10s |%10s |%10s";

  private final Map<Metric, Counts> counts;
  private final Set<Metric> copied;

  Scores(Map<Metric, Counts> counts, Set<Metric> copied) {
    this.counts = counts;
    this.copied = copied;
  }

  /** Returns the counts behind a metric. */
  public Counts of(Metric metric) {
    return Objects.requireNonNull(counts.get(metric));
  }

  /** Whether it rests, wholly or in part, on a column that the parser copied from its input. */
  public boolean isCopied(Metric metric) {
    return copied.contains(metric);
  }

  /** Returns F1 in percent. */
  public double f1(Metric metric) {
    return of(metric).f1();
  }

  /** Returns the table that the official scorer prints, a string for each line. */
  public List<String> table() {
    List<String> lines = new ArrayList<>();
    lines.add(ROW.formatted("Metric", "Precision", "Recall", "F1 Score", "AligndAcc"));
    lines.add(String.join("+", Collections.nCopies(5, "-".repeat(11))));
    for (Metric metric : Metric.values()) {
      Counts row = of(metric);
      OptionalDouble accuracy = row.alignedAccuracy();
      lines.add(
          ROW.formatted(
                  metric.officialName(),
                  rounded(row.precision()),
                  rounded(row.recall()),
                  rounded(row.f1()),
                  accuracy.isPresent() ? rounded(accuracy.getAsDouble()) : "")
              .concat(copied.contains(metric) ? "  copied" : "")
              .stripTrailing());
    }
    return lines;
  }

  /**
   * Returns a JSON object from the official names to unrounded F1 in percent, with a list of the
   * copied ones if there are any.
   */
  public String json() {
    String marks =
        Arrays.stream(Metric.values())
            .filter(copied::contains)
            .map(metric -> '"' + metric.officialName() + '"')
            .collect(Collectors.joining(", ", ", \"copied\": [", "]"));
    return Arrays.stream(Metric.values())
        .map(metric -> '"' + metric.officialName() + "\": " + f1(metric))
        .collect(Collectors.joining(", ", "{", copied.isEmpty() ? "}" : marks + "}"));
  }

  /** Rounds the exact binary value, as Python does; {@code %.2f} would round its decimal digits. */
  static String rounded(double percent) {
    return new BigDecimal(percent).setScale(2, RoundingMode.HALF_EVEN).toPlainString();
  }
}
