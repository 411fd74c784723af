package dev.stemma.bench.peers;

import dev.stemma.bench.comparison.Candidate;
import dev.stemma.bench.comparison.Comparison;
import dev.stemma.bench.report.Row;
import dev.stemma.bench.report.Series;
import dev.stemma.bench.suites.MeasurementOptions;
import dev.stemma.tensor.InvalidInputException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** The peers of one comparison: those that could be opened, and a note on each that could not. */
final class Peers implements AutoCloseable {
  private final Python python;
  private final List<Peer> peers = new ArrayList<>();
  private final Set<String> notes = new LinkedHashSet<>();

  Peers(Python python, List<Peer> wanted, String task, Path job) {
    this.python = python;
    for (Peer peer : wanted) {
      System.err.println("  warming up " + peer.name());
      try {
        notes.add(python.open(peer, task, job) + ".");
        peers.add(peer);
      } catch (Python.Unavailable e) {
        if (peers.isEmpty()) {
          throw new InvalidInputException(peer.name() + " does not run: " + e.getMessage(), e);
        }
        notes.add(peer.name() + " did not run (" + e.getMessage() + ").");
      }
    }
  }

  /** The peers, each doing that amount in a pass. */
  List<Candidate> candidates(MeasurementOptions measurement, double amount) {
    return peers.stream()
        .map(
            p ->
                new Candidate(
                    p.name(), () -> amount * python.passesPerSecond(p, measurement.round())))
        .toList();
  }

  /**
   * The first of ours against each peer, then the rest of ours and the peers. The fastest leads.
   */
  List<Row> rows(Comparison comparison) {
    List<Series> theirs =
        peers.stream()
            .map(peer -> comparison.of(peer.name()))
            .sorted(Comparator.comparingDouble(Series::median).reversed())
            .toList();
    List<Series> ours =
        comparison.results().stream().filter(series -> !theirs.contains(series)).toList();
    List<Row> rows = new ArrayList<>();
    theirs.forEach(peer -> rows.add(Row.versus(ours.getFirst(), peer)));
    ours.stream().skip(1).forEach(other -> rows.add(Row.versus(other, theirs.getFirst())));
    theirs.forEach(peer -> rows.add(Row.alone(peer)));
    return rows;
  }

  String note() {
    return String.join(" ", notes);
  }

  @Override
  public void close() {
    peers.forEach(python::release);
  }
}
