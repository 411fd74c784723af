package dev.stemma.bench.race;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.EOFException;
import java.io.IOException;
import java.io.Writer;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** A peer's process, which answers the requests that peer_worker.py describes. */
final class Worker implements AutoCloseable {
  static final ObjectMapper JSON = new ObjectMapper();

  private final Process process;
  private final Duration allowed;

  /** A peer could not do what was asked, and the others can go on. */
  static final class Failure extends RuntimeException {
    private static final long serialVersionUID = 1L;

    Failure(String reason) {
      super(reason);
    }
  }

  /** The process is killed if a request takes longer than allowed. */
  Worker(List<String> command, int threads, Duration allowed) {
    this.allowed = allowed;
    ProcessBuilder builder =
        new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.INHERIT);
    Map<String, String> environment = builder.environment();
    environment.put("OMP_NUM_THREADS", String.valueOf(threads));
    // These two pools would only take the cores from the engine's.
    environment.put("OPENBLAS_NUM_THREADS", "1");
    environment.put("TOKENIZERS_PARALLELISM", "false");
    environment.put("ORT_DISABLE_TELEMETRY", "1");
    environment.put("HF_HUB_DISABLE_TELEMETRY", "1");
    if (command.stream().anyMatch(word -> word.endsWith(".py"))) {
      // Or glibc hands each large tensor back to the kernel, and PyTorch pays for fresh pages.
      environment.putIfAbsent("MALLOC_MMAP_MAX_", "0");
      environment.putIfAbsent("MALLOC_TRIM_THRESHOLD_", String.valueOf(8L << 30));
    }
    try {
      process = builder.start();
    } catch (IOException e) {
      throw new Failure(String.valueOf(e.getMessage()));
    }
  }

  JsonNode ask(Map<String, ?> request) {
    var answered = new CompletableFuture<Boolean>();
    var _ =
        answered
            .completeOnTimeout(false, allowed.toMillis(), TimeUnit.MILLISECONDS)
            .thenAccept(
                inTime -> {
                  if (!inTime) {
                    close();
                  }
                });
    try {
      Writer requests = process.outputWriter(StandardCharsets.UTF_8);
      requests.write(JSON.writeValueAsString(request) + "\n");
      requests.flush();
      String line = process.inputReader(StandardCharsets.UTF_8).readLine();
      if (line == null) {
        throw new EOFException();
      }
      JsonNode reply = JSON.readTree(line);
      if (reply.has("error")) {
        throw new Failure(reply.path("error").asText());
      }
      return reply;
    } catch (IOException _) {
      close();
      throw new Failure(
          answered.getNow(true)
              ? "its process has ended"
              : "it was stopped at its deadline of " + allowed.toSeconds() + " s");
    } finally {
      answered.complete(true);
    }
  }

  boolean isAlive() {
    return process.isAlive();
  }

  /** Its children too, such as the compiler's workers, which would keep the pipe open. */
  @Override
  public void close() {
    if (process.isAlive()) {
      List<ProcessHandle> children = process.descendants().toList();
      process.toHandle().destroyForcibly();
      children.forEach(ProcessHandle::destroyForcibly);
      process.onExit().join();
    }
  }
}
