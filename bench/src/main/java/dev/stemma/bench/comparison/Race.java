package dev.stemma.bench.comparison;

import dev.stemma.bench.limits.Limit;
import dev.stemma.bench.limits.MachineLimits;
import dev.stemma.bench.report.ChartSeries;
import dev.stemma.bench.suites.MeasurementOptions;
import dev.stemma.bench.suites.Settings;
import dev.stemma.tensor.Device;
import dev.stemma.tensor.Scope;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.locks.LockSupport;

/**
 * What each candidate did in each round.
 *
 * @param peak the arithmetic peak after each round
 */
public record Race(List<ChartSeries> results, ChartSeries peak) {
  public static Race run(
      List<Candidate> candidates, String unit, Settings settings, MeasurementOptions measurement) {
    Map<Candidate, List<Double>> rates = new LinkedHashMap<>();
    candidates.forEach(candidate -> rates.put(candidate, new ArrayList<>()));
    List<Double> peaks = new ArrayList<>();
    try (Device device = settings.open();
        Scope scope = device.lastingScope()) {
      Limit peak = MachineLimits.arithmetic(scope, settings.threads());
      measurement.warmLimit(peak);
      for (int round = 0; round < measurement.rounds(); round++) {
        System.err.println("  round " + (round + 1) + " of " + measurement.rounds());
        // Nobody always goes first.
        for (Candidate candidate : round % 2 == 0 ? candidates : candidates.reversed()) {
          double rate = candidate.turn().getAsDouble();
          Objects.requireNonNull(rates.get(candidate)).add(rate);
          // Thread pools spin for a while after their work, which would slow the next turn.
          LockSupport.parkNanos(measurement.round().toNanos());
        }
        peaks.add(measurement.measure(peak));
      }
    }
    List<ChartSeries> results = new ArrayList<>();
    rates.forEach(
        (candidate, rounds) -> results.add(new ChartSeries(candidate.name(), unit, rounds)));
    return new Race(results, new ChartSeries("peak", "GFLOP/s", peaks));
  }

  public ChartSeries of(String name) {
    return results.stream().filter(series -> series.name().equals(name)).findFirst().orElseThrow();
  }

  public String peakNote() {
    return String.format(
        Locale.ROOT,
        "The peak between rounds was %,.0f to %,.0f GFLOP/s.",
        Collections.min(peak.rounds()),
        Collections.max(peak.rounds()));
  }
}
