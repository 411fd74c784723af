package dev.stemma.transformer.internal.hub;

import static dev.stemma.transformer.internal.hub.FakeHub.WEIGHTS;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpExchange;
import dev.stemma.tensor.InvalidInputException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Downloads that break off, stall or arrive damaged. */
class DownloadTest extends HubFixture {
  private static final String GET_WEIGHTS = "GET " + WEIGHTS;

  @Test
  void resumesWhereTheConnectionBroke() {
    hub.on(GET_WEIGHTS, this::sendAPartOnce);
    assertComplete(resolve());
    assertThat(ranges()).containsExactly(null, "bytes=4-");
  }

  @Test
  void resumesInTheNextRun() {
    hub.on(
        GET_WEIGHTS,
        exchange -> {
          sendAPartOnce(exchange);
          hub.on(GET_WEIGHTS, FakeHub.status(503));
        });
    assertFails(UncheckedIOException.class, "status 503", WEIGHTS, "resumes");
    assertThat(cached("snapshots/" + hub.commit + "/" + WEIGHTS)).doesNotExist();
    hub.mend();
    hub.requests.clear();
    assertComplete(resolve());
    assertThat(ranges()).containsExactly("bytes=4-");
  }

  @Test
  void startsOverWhereTheServerIgnoresTheRange() throws IOException {
    leave(".incomplete", "0123");
    hub.on(GET_WEIGHTS, exchange -> FakeHub.send(exchange, 200, hub.files.get(WEIGHTS)));
    assertComplete(resolve());
    assertThat(ranges()).hasSize(1);
  }

  @ParameterizedTest
  @CsvSource({".incomplete, xxxx", ".incomplete, 0123456789x", "'', xxxxxxxxxx"})
  void replacesADamagedLeftover(String suffix, String text) throws IOException {
    leave(suffix, text);
    assertComplete(resolve());
  }

  @ParameterizedTest
  @CsvSource({
    "model.safetensors, 012345678x, wrong checksum",
    "config.json, [], wrong checksum",
    "model.safetensors, 0123456789x, longer than the server announced"
  })
  void keepsNoFileThatDiffersFromItsHash(String file, String text, String cause) {
    hub.on("GET " + file, exchange -> FakeHub.send(exchange, 200, text));
    assertFails(UncheckedIOException.class, file, cause);
    assertThat(cached("blobs/" + hub.hash(file))).doesNotExist();
    environment.put("HF_HUB_OFFLINE", "1");
    assertFails(InvalidInputException.class, "complete model");
  }

  @Test
  @Timeout(60)
  void givesUpOnAConnectionThatStalls() {
    client().resolveWithoutWeights(FakeHub.NAME);
    environment.put("HF_HUB_DOWNLOAD_TIMEOUT", "0.05");
    var released = new CompletableFuture<Void>();
    hub.on(
        GET_WEIGHTS,
        exchange -> {
          exchange.sendResponseHeaders(200, hub.files.get(WEIGHTS).length());
          exchange.getResponseBody().flush();
          released.join();
        });
    try {
      assertFails(UncheckedIOException.class, "timed out");
    } finally {
      released.complete(null);
    }
  }

  @Test
  void explainsACacheThatCannotBeWritten() throws IOException {
    environment.put("HF_HUB_CACHE", Files.createFile(home.resolve("file")).toString());
    assertFails(UncheckedIOException.class, home.resolve("file").toString(), "disk");
  }

  /** The slow one gets wrong bytes, after the other has checked its own and put them in place. */
  @Test
  @Timeout(60)
  void processesWithoutLocksSpareEachOthersFiles() throws Exception {
    var started = new CompletableFuture<Void>();
    var overtaken = new CompletableFuture<Void>();
    hub.on(
        GET_WEIGHTS,
        exchange -> {
          hub.mend();
          started.complete(null);
          overtaken.join();
          FakeHub.send(exchange, 200, "xxxxxxxxxx");
        });
    Path cache = home.resolve(".cache/huggingface/hub");
    var slow = new FutureTask<>(() -> fetchWithoutLock(cache));
    Thread.startVirtualThread(slow);
    started.join();
    fetchWithoutLock(cache);
    overtaken.complete(null);
    assertThat(slow.get()).hasContent(hub.files.get(WEIGHTS));
    assertThat(cached("blobs").toFile().list()).containsExactly(hub.hash(WEIGHTS));
  }

  @Test
  void resumesWhatAKilledProcessLeft() throws IOException {
    leave(".incomplete", "01");
    leave(".killed.incomplete", "01234");
    assertComplete(resolve());
    assertThat(ranges()).containsExactly("bytes=5-");
    assertThat(cached("blobs").toFile().list()).hasSize(3);
  }

  @Test
  void keepsOneCopyWhereThereAreNoLinks() throws IOException {
    try (var noLinks = FileSystems.newFileSystem(home.resolve("a.zip"), Map.of("create", true))) {
      Path weights = fetchWithoutLock(noLinks.getPath("/hub"));
      assertThat(Files.readString(weights)).isEqualTo(hub.files.get(WEIGHTS));
      try (Stream<Path> all = Files.walk(noLinks.getPath("/hub"))) {
        assertThat(all.filter(Files::isRegularFile)).containsExactly(weights);
      }
    }
  }

  private Path fetchWithoutLock(Path cache) throws IOException {
    var remote = new RemoteModel(new Http(new HubSettings(environment)), FakeHub.NAME, false);
    var snapshot = new Snapshot(remote, new ModelCache(cache, FakeHub.NAME, "main"), hub.commit);
    snapshot.fetch(remote.describe("main", WEIGHTS));
    return snapshot.folder().resolve(WEIGHTS);
  }

  private void sendAPartOnce(HttpExchange exchange) throws IOException {
    hub.mend();
    exchange.sendResponseHeaders(200, hub.files.get(WEIGHTS).length());
    exchange.getResponseBody().write("0123".getBytes(StandardCharsets.UTF_8));
    exchange.getResponseBody().flush();
  }

  private void leave(String suffix, String text) throws IOException {
    Files.writeString(
        Files.createDirectories(cached("blobs")).resolve(hub.hash(WEIGHTS) + suffix), text);
  }

  private List<String> ranges() {
    return hub.downloads().stream()
        .filter(r -> r.file().equals(WEIGHTS))
        .map(r -> r.header("Range"))
        .toList();
  }
}
