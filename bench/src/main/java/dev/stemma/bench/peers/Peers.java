package dev.stemma.bench.peers;

import dev.stemma.bench.comparison.Candidate;
import dev.stemma.bench.comparison.Race;
import dev.stemma.bench.report.ChartSeries;
import dev.stemma.bench.report.ReportRow;
import dev.stemma.bench.suites.MeasurementOptions;
import dev.stemma.tensor.InvalidInputException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Supplier;

/** The peers of one comparison: those that could be opened, and a note on each that could not. */
final class Peers implements AutoCloseable {
  private final Map<Peer, Python> peers = new LinkedHashMap<>();
  private final Set<String> notes = new LinkedHashSet<>();

  Peers(Supplier<Python> processes, List<Peer> wanted, String task, Path job) {
    for (Peer peer : wanted) {
      System.err.println("  warming up " + peer.name());
      Python python = processes.get();
      try {
        notes.add(python.open(peer, task, job) + ".");
        peers.put(peer, python);
      } catch (Python.Unavailable e) {
        python.close();
        if (peers.isEmpty()) {
          throw new InvalidInputException(peer.name() + " does not run: " + e.getMessage(), e);
        }
        notes.add(peer.name() + " did not run (" + e.getMessage() + ").");
      }
    }
  }

  /** The peers, each doing that amount in a pass. */
  List<Candidate> candidates(MeasurementOptions measurement, double amount) {
    return peers.keySet().stream()
        .map(peer -> new Candidate(peer.name(), () -> amount * turn(peer, measurement.round())))
        .toList();
  }

  private double turn(Peer peer, Duration atLeast) {
    try {
      return Objects.requireNonNull(peers.get(peer)).passesPerSecond(atLeast);
    } catch (Python.Unavailable e) {
      throw new InvalidInputException(peer.name() + " failed: " + e.getMessage(), e);
    }
  }

  /**
   * The first of ours against each peer, then the rest of ours and the peers. The fastest leads.
   */
  List<ReportRow> rows(Race comparison) {
    List<ChartSeries> theirs =
        peers.keySet().stream()
            .map(peer -> comparison.of(peer.name()))
            .sorted(Comparator.comparingDouble(ChartSeries::median).reversed())
            .toList();
    List<ChartSeries> ours =
        comparison.results().stream().filter(series -> !theirs.contains(series)).toList();
    List<ReportRow> rows = new ArrayList<>();
    theirs.forEach(peer -> rows.add(ReportRow.versus(ours.getFirst(), peer)));
    ours.stream().skip(1).forEach(other -> rows.add(ReportRow.versus(other, theirs.getFirst())));
    theirs.forEach(peer -> rows.add(ReportRow.alone(peer)));
    return rows;
  }

  String note() {
    return String.join(" ", notes);
  }

  @Override
  public void close() {
    peers.values().forEach(Python::close);
  }
}
