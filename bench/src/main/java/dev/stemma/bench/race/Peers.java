package dev.stemma.bench.race;

import com.fasterxml.jackson.databind.JsonNode;
import dev.stemma.bench.suites.Settings;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** The peers' processes, which live for a whole table, and what there is to say of them. */
public final class Peers implements AutoCloseable {
  /** int8 costs some engines a few hundredths. Another model would be near 0. */
  private static final double SAME_MODEL = 0.85;

  private final Settings settings;
  private final Rules rules;
  private final Map<List<String>, Worker> workers = new HashMap<>();
  private final Set<String> versions = new TreeSet<>();
  private final Set<String> notes = new LinkedHashSet<>();
  private boolean failed;

  /**
   * Who takes part, and how.
   *
   * @param wanted finds the names of the peers to run
   * @param deadline of each request
   * @param warmUp the most that a JVM gets for each row
   */
  public record Rules(Pattern wanted, boolean cpuTime, Duration deadline, Duration warmUp) {}

  public Peers(Settings settings, Rules rules) {
    this.settings = settings;
    this.rules = rules;
  }

  /**
   * Loads a peer and warms it up, unless it is not wanted or cannot do the job.
   *
   * @param job the fields of peer_job.py's Job that the peer and the settings do not give
   * @param expected Stemma's vectors for the first batch, which the peer's must resemble, or none
   */
  Optional<Contender> open(String subject, Peer peer, Map<String, ?> job, float[][] expected) {
    if (!peer.isStemma() && !rules.wanted().matcher(peer.name()).find()) {
      return Optional.empty();
    }
    if (Settings.heldToAvx2() && peer.runtime().equals("onnx")) {
      notes.add("ONNX Runtime has no switch that holds it to AVX2, so it is left out.");
      return Optional.empty();
    }
    int threads = peer.oneCore() ? 1 : settings.threads();
    Map<String, Object> whole = new HashMap<>(job);
    whole.putAll(Map.of("runtime", peer.runtime(), "precision", peer.precision()));
    whole.putAll(
        Map.of("device", settings.onGpu() ? settings.device() : "cpu", "threads", threads));
    try {
      Worker worker =
          workers.compute(
              peer.command(),
              (command, old) ->
                  old != null && old.isAlive()
                      ? old
                      : new Worker(command, threads, rules.deadline()));
      JsonNode reply =
          worker.ask(
              Map.of(
                  "do",
                  "open",
                  "slot",
                  peer.name(),
                  "job",
                  whole,
                  "seconds",
                  seconds(rules.warmUp())));
      if (reply.has("declined")) {
        return Optional.empty();
      }
      if (reply.has("version")) {
        versions.add(reply.path("version").asText());
      }
      String agreement =
          expected.length == 0
              ? ""
              : agreement(
                  expected, Worker.JSON.convertValue(reply.path("vectors"), float[][].class));
      return Optional.of(new Contender(peer.name() + agreement, time -> turn(worker, peer, time)));
    } catch (Worker.Failure e) {
      fail(subject + ": " + peer.name(), e);
      return Optional.empty();
    }
  }

  private Turn turn(Worker worker, Peer peer, Duration time) {
    return Worker.JSON.convertValue(
        worker.ask(
            Map.of(
                "do",
                "turn",
                "slot",
                peer.name(),
                "seconds",
                seconds(time),
                "cpuTime",
                rules.cpuTime())),
        Turn.class);
  }

  private static double seconds(Duration time) {
    return (double) time.toMillis() / 1000;
  }

  /** Names the mean cosine to the exact vectors. */
  public static String agreement(float[][] exact, float[][] found) {
    double sum = 0;
    for (int v = 0; v < Math.min(exact.length, found.length); v++) {
      sum += dot(exact[v], found[v]) / Math.sqrt(dot(exact[v], exact[v]) * dot(found[v], found[v]));
    }
    double cosine = sum / exact.length;
    String text = String.format(Locale.ROOT, " (cosine %.4f)", cosine);
    if (!(cosine >= SAME_MODEL)) {
      throw new Worker.Failure("its vectors are not those of Stemma in fp32" + text);
    }
    return text;
  }

  private static double dot(float[] a, float[] b) {
    return IntStream.range(0, Math.min(a.length, b.length)).mapToDouble(i -> a[i] * b[i]).sum();
  }

  void fail(String what, RuntimeException cause) {
    failed = true;
    String note = "%s failed: %s".formatted(what, cause.getMessage());
    System.err.println("bench: " + note);
    notes.add(note);
  }

  /** Frees the models of the subject that has ended. */
  void forget() {
    workers.values().stream().filter(Worker::isAlive).forEach(w -> w.ask(Map.of("do", "forget")));
  }

  boolean cpuTime() {
    return rules.cpuTime();
  }

  public boolean anyFailed() {
    return failed;
  }

  List<String> notes() {
    List<String> all = new ArrayList<>(notes);
    if (!versions.isEmpty()) {
      all.addFirst("The peers: " + String.join(", ", versions) + ".");
    }
    return all;
  }

  @Override
  public void close() {
    workers.values().forEach(Worker::close);
  }
}
