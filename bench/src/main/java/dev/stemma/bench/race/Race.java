package dev.stemma.bench.race;

import dev.stemma.bench.report.ChartSeries;
import dev.stemma.bench.report.ReportRow;
import dev.stemma.bench.suites.MeasurementOptions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;

/** Stemma's turns, and those of its rivals on the same work. */
public record Race(Lane ours, List<Lane> rivals) {
  /** After each round, a rival that has never had this share of the best one's speed drops out. */
  private static final double HOPELESS = 0.6;

  /** One contender's turns. */
  public record Lane(Contender contender, List<Turn> turns) {
    public ChartSeries series(String name, String unit, ToDoubleFunction<Turn> figure) {
      return new ChartSeries(name, unit, turns.stream().map(figure::applyAsDouble).toList());
    }

    private double best() {
      return turns.stream().mapToDouble(Turn::passesPerSecond).max().orElseThrow();
    }
  }

  public static Race run(Contender ours, List<Contender> rivals, MeasurementOptions measurement) {
    Race race =
        new Race(
            new Lane(ours, new ArrayList<>()),
            rivals.stream().map(rival -> new Lane(rival, new ArrayList<>())).toList());
    List<Lane> left = race.rivals;
    // Thread pools spin for a while after their work, which would slow the next turn.
    Duration pause = measurement.round().dividedBy(5);
    for (int round = 0; round < measurement.rounds(); round++) {
      List<Lane> lanes = Stream.concat(Stream.of(race.ours), left.stream()).toList();
      for (Lane lane : round % 2 == 0 ? lanes : lanes.reversed()) { // Nobody always goes first.
        LockSupport.parkNanos(pause.toNanos());
        lane.turns.add(lane.contender.turn().apply(measurement.round()));
      }
      double best = left.stream().mapToDouble(Lane::best).max().orElse(0);
      left = left.stream().filter(lane -> lane.best() >= HOPELESS * best).toList();
    }
    return race;
  }

  /** Ours against the fastest of those that ran every round, where a pass does such an amount. */
  public ReportRow row(String name, double amount, String unit) {
    ToDoubleFunction<Turn> rate = turn -> amount * turn.passesPerSecond();
    List<ChartSeries> theirs =
        rivals.stream()
            .map(lane -> lane.series(lane.contender.name(), unit + "/s", rate))
            .sorted(
                Comparator.comparing(
                        (ChartSeries each) -> each.rounds().size() == ours.turns.size())
                    .thenComparingDouble(ChartSeries::median)
                    .reversed())
            .toList();
    return new ReportRow(ours.series(name, unit + "/s", rate), theirs, false);
  }
}
