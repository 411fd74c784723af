package dev.stemma.bench.peers;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.stemma.tensor.InvalidInputException;
import dev.stemma.tensor.internal.Json;
import java.io.BufferedReader;
import java.io.BufferedWriter;
import java.io.EOFException;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/**
 * One peer's process: a script in bench/peers, which describes the requests. It is killed at its
 * deadline.
 */
final class Python implements AutoCloseable {
  private final Process process;
  private final BufferedWriter requests;
  private final BufferedReader replies;
  private final Duration allowed;
  private volatile boolean overdue;

  /** A peer could not do what was asked, and the others can go on. */
  static final class Unavailable extends RuntimeException {
    private static final long serialVersionUID = 1L;

    Unavailable(String reason) {
      super(reason);
    }
  }

  static List<String> worker() {
    return script("peer_worker.py");
  }

  static List<String> script(String name) {
    String python = System.getenv().getOrDefault("STEMMA_PYTHON", "python3");
    Path scripts = Path.of(System.getenv().getOrDefault("STEMMA_PEERS", "bench/peers"));
    return List.of(python, scripts.resolve(name).toString());
  }

  Python(List<String> command, int threads, Duration allowed) {
    this.allowed = allowed;
    ProcessBuilder builder =
        new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.INHERIT);
    Map<String, String> environment = builder.environment();
    environment.put("OMP_NUM_THREADS", String.valueOf(threads));
    // Or glibc hands each large tensor back to the kernel, and PyTorch pays for fresh pages.
    environment.putIfAbsent("MALLOC_MMAP_MAX_", "0");
    environment.putIfAbsent("MALLOC_TRIM_THRESHOLD_", String.valueOf(8L << 30));
    try {
      process = builder.start();
    } catch (IOException e) {
      throw new InvalidInputException(
          "Cannot start "
              + command.getFirst()
              + ". Set STEMMA_PYTHON to a Python that has PyTorch.",
          e);
    }
    requests = process.outputWriter(StandardCharsets.UTF_8);
    replies = process.inputReader(StandardCharsets.UTF_8);
    CompletableFuture.delayedExecutor(allowed.toMillis(), TimeUnit.MILLISECONDS)
        .execute(
            () -> {
              overdue = true;
              close();
            });
  }

  /** Loads a peer and warms it up. Returns its libraries' versions. */
  String open(Peer peer, String task, Path job) {
    return ask(request("open")
            .put("task", task)
            .put("job", job.toString())
            .put("runtime", peer.runtime())
            .put("precision", peer.precision()))
        .path("version")
        .asText();
  }

  double passesPerSecond(Duration atLeast) {
    return ask(request("turn").put("seconds", (double) atLeast.toMillis() / 1000))
        .path("passesPerSecond")
        .asDouble();
  }

  /** Its children too, such as the compiler's workers, which would keep the pipe open. */
  @Override
  public void close() {
    if (process.isAlive()) {
      List<ProcessHandle> children = process.descendants().toList();
      process.toHandle().destroyForcibly();
      children.forEach(ProcessHandle::destroyForcibly);
    }
  }

  private static ObjectNode request(String action) {
    return Json.object().put("do", action);
  }

  JsonNode ask(ObjectNode request) {
    JsonNode reply;
    try {
      requests.write(request + "\n");
      requests.flush();
      String line = replies.readLine();
      if (line == null) {
        throw new EOFException();
      }
      reply = new ObjectMapper().readTree(line);
    } catch (IOException _) {
      throw new Unavailable(
          overdue
              ? "it was stopped at its deadline of " + allowed.toSeconds() + " s"
              : "its Python has ended. It needs the packages in bench/peers/requirements.txt");
    }
    if (reply.has("error")) {
      throw new Unavailable(reply.path("error").asText());
    }
    return reply;
  }
}
