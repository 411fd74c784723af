package dev.stemma.bench.report;

import java.util.List;
import java.util.stream.IntStream;

/** One figure for each round. */
public record ChartSeries(String name, String unit, List<Double> rounds) {
  public ChartSeries {
    rounds = List.copyOf(rounds);
  }

  public static ChartSeries of(String name, String unit, double value) {
    return new ChartSeries(name, unit, List.of(value));
  }

  public double median() {
    List<Double> sorted = rounds.stream().sorted().toList();
    return (sorted.get((sorted.size() - 1) / 2) + sorted.get(sorted.size() / 2)) / 2;
  }

  /** These rates in words a second, as times. */
  public ChartSeries timePerWord() {
    return new ChartSeries(name, "µs a word", rounds.stream().map(rate -> 1e6 / rate).toList());
  }

  /** Round by round, so that a slow spell of the host weighs on both sides. */
  public ChartSeries over(ChartSeries other) {
    List<Double> ratios =
        IntStream.range(0, rounds.size())
            .mapToObj(i -> rounds.get(i) / other.rounds.get(i))
            .toList();
    return new ChartSeries(name, "", ratios);
  }
}
