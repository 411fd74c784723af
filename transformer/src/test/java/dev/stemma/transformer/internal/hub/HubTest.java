package dev.stemma.transformer.internal.hub;

import static dev.stemma.transformer.internal.hub.FakeHub.NAME;
import static dev.stemma.transformer.internal.hub.FakeHub.WEIGHTS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.stemma.tensor.InvalidInputException;
import dev.stemma.transformer.internal.hub.FakeHub.Request;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Names, the choice of files, and the cache. */
class HubTest extends HubFixture {
  private static final String INDEX = WEIGHTS + ".index.json";

  @Test
  void laysOutTheCacheAsPythonDoes() throws IOException {
    Path folder = resolve();
    assertComplete(folder);
    assertThat(folder).isEqualTo(cached("snapshots/" + hub.commit));
    assertThat(Files.readString(cached("refs/main"))).isEqualTo(hub.commit);
    assertThat(cached(".no_exist/" + hub.commit + "/tokenizer.json")).isEmptyFile();
    // What `git hash-object` gives for "{}".
    assertThat(Files.readSymbolicLink(folder.resolve("config.json")))
        .isEqualTo(Path.of("../../blobs/9e26dfeeb6e641a33dae4961196235bdb965b21b"));
    assertThat(cached("blobs").toFile().list()).hasSize(3);
  }

  @ParameterizedTest
  @ValueSource(strings = {"v1", "refs/pr/1", "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa"})
  void aRevisionPinsTheModel(String revision) {
    String pinned = NAME + "@" + revision;
    Path folder = client().resolve(pinned);
    assertComplete(folder);
    assertThat(hub.requests.getFirst().address().getRawPath())
        .endsWith("/resolve/" + revision.replace("/", "%2F") + "/config.json");
    assertThat(cached("refs/main")).doesNotExist();

    hub.commit = "b".repeat(40);
    assertThat(resolve()).isNotEqualTo(folder);
    assertThatThrownBy(() -> client().resolve(NAME + "@v2")).hasMessageContaining("@v2");
    assertThatThrownBy(() -> client().resolve(NAME + "@a/../b")).hasMessageContaining("no folder");
    environment.put("HF_HUB_OFFLINE", "1");
    assertThat(client().resolve(pinned)).isEqualTo(folder);
    assertThat(client().commit(pinned)).contains("a".repeat(40));
  }

  @Test
  void aFurtherFileThatWasNeverFetchedIsNotTakenForAbsent() {
    Path folder = resolve();
    hub.files.put("more.json", "[]");
    assertThat(client().fetch(NAME, folder, "inner/more.json")).isTrue();
    assertThat(client().fetch(NAME, folder, "absent.json")).isFalse();
    assertThat(folder.resolve("inner/more.json")).hasContent("[]");

    environment.put("HF_HUB_OFFLINE", "1");
    assertThat(client().fetch(NAME, folder, "inner/more.json")).isTrue();
    assertThat(client().fetch(NAME, folder, "absent.json")).isFalse();
    assertThatThrownBy(() -> client().fetch(NAME, folder, "more.json"))
        .hasMessageContaining("HF_HUB_OFFLINE");
  }

  @Test
  void usesWhatPythonCached() throws IOException {
    Path folder = Files.createDirectories(cached("snapshots/" + hub.commit));
    Files.writeString(Files.createDirectory(cached("refs")).resolve("main"), hub.commit);
    Files.createDirectory(cached("blobs"));
    for (String file : hub.files.keySet()) {
      Path blob = Files.writeString(cached("blobs/" + hub.hash(file)), hub.files.get(file));
      Files.createSymbolicLink(folder.resolve(file), folder.relativize(blob));
    }
    assertThat(resolve()).isEqualTo(folder);
    assertThat(hub.downloads()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({"HF_HUB_CACHE, there", "HF_HOME, there/hub", "XDG_CACHE_HOME, there/huggingface/hub"})
  void findsTheCacheByItsVariable(String variable, String cache) {
    environment.put("XDG_CACHE_HOME", "~/overruled");
    environment.put(variable, "~/there");
    assertThat(resolve()).startsWith(home.resolve(cache).resolve("models--owner--tiny"));
  }

  @Test
  void asksOneQuestionOfACachedModel() {
    Path folder = resolve();
    hub.requests.clear();
    assertThat(resolve()).isEqualTo(folder);
    assertThat(hub.requests).map(Request::method).containsExactly("HEAD");
  }

  @Test
  void fetchesOnlyWhatANewCommitChanged() {
    resolve();
    hub.requests.clear();
    hub.commit = "b".repeat(40);
    hub.files.put("vocab.txt", "[UNK]\nnew\n");
    assertComplete(resolve());
    assertThat(hub.downloads()).map(Request::file).containsExactly("vocab.txt");
    assertThat(cached("refs/main")).hasContent(hub.commit);
  }

  @Test
  void keepsTheLastCompleteCommitWhenAnUpdateFails() {
    Path folder = resolve();
    hub.commit = "b".repeat(40);
    hub.files.put(WEIGHTS, "newer");
    hub.on("GET " + WEIGHTS, FakeHub.status(500));
    assertThat(resolve()).isEqualTo(folder);
  }

  @Test
  void aNewerCommitHidesNoCachedWeights() {
    resolve();
    hub.commit = "b".repeat(40);
    client().resolveWithoutWeights(NAME);
    environment.put("HF_HUB_OFFLINE", "1");
    assertComplete(resolve());
  }

  @Test
  void worksOfflineFromTheCacheAlone() {
    Path folder = resolve();
    hub.requests.clear();
    environment.put("HF_HUB_OFFLINE", "1");
    assertThat(resolve()).isEqualTo(folder);
    assertThatThrownBy(() -> client().resolve("owner/other"))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContainingAll("owner/other", "HF_HUB_OFFLINE");
    assertThat(hub.requests).isEmpty();
  }

  @Test
  void leavesOutTheWeightsWhenAsked() {
    assertThat(client().resolveWithoutWeights(NAME).toFile().list())
        .containsOnly("config.json", "vocab.txt");
    environment.put("HF_HUB_OFFLINE", "true");
    assertFails(InvalidInputException.class, "complete model");
  }

  @Test
  void takesPickledWeightsOnlyWhereThereAreNoOthers() {
    hub.files.put("pytorch_model.bin", "pickle");
    assertThat(resolve().resolve("pytorch_model.bin")).doesNotExist();
    hub.commit = "b".repeat(40);
    hub.files.remove(WEIGHTS);
    assertComplete(resolve());
  }

  @Test
  void fetchesWhatAnIndexListsAndKeepsTheLastWholeCommit() {
    Supplier<Path> listed =
        () -> client().resolveListed(NAME, "config.json", _ -> List.of("heads.bin"));
    assertThatThrownBy(listed::get).hasMessageContaining("owner/tiny on the hub lacks heads.bin");

    hub.commit = "b".repeat(40);
    hub.files.put("heads.bin", "heads");
    Path folder = listed.get();
    assertThat(folder.toFile().list()).containsExactlyInAnyOrder("config.json", "heads.bin");

    hub.commit = "c".repeat(40);
    hub.on("HEAD heads.bin", FakeHub.status(403));
    assertThat(listed.get()).isEqualTo(folder);
    environment.put("HF_HUB_OFFLINE", "1");
    assertThat(listed.get()).isEqualTo(folder);
  }

  @Test
  void fetchesEveryShard() {
    hub.files.remove(WEIGHTS);
    hub.files.put(INDEX, "{\"weight_map\": {\"a\": \"1.safetensors\", \"b\": \"2.safetensors\"}}");
    hub.files.put("1.safetensors", "one");
    assertFails(InvalidInputException.class, NAME, "no complete weights");
    hub.commit = "b".repeat(40);
    hub.files.put("2.safetensors", "two");
    assertComplete(resolve());
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "../../../escaped",
        "HOME/escaped",
        "..",
        "a/b",
        "a\\\\b",
        "a?b",
        "%2e%2e",
        "a\\nb",
        ""
      })
  void refusesAShardWhoseNameIsNotPlain(String shard) {
    hub.files.remove(WEIGHTS);
    hub.files.put(
        INDEX, "{\"weight_map\": {\"a\": \"" + shard.replace("HOME", home.toString()) + "\"}}");
    hub.files.put("escaped", "text");
    assertFails(InvalidInputException.class, INDEX, "plain name");
    assertThat(hub.requests.getLast().file()).isEqualTo(INDEX);
  }

  @ParameterizedTest
  @ValueSource(strings = {"X-Repo-Commit", "ETag"})
  void makesNoPathOfAHeader(String header) {
    hub.on(
        "HEAD config.json",
        exchange -> {
          exchange.getResponseHeaders().set("X-Repo-Commit", hub.commit);
          exchange.getResponseHeaders().set("ETag", hub.hash("config.json"));
          exchange.getResponseHeaders().set(header, "../../escaped");
          exchange.sendResponseHeaders(200, -1);
        });
    assertFails(UncheckedIOException.class, "no valid commit and checksum");
    assertThat(home).isEmptyDirectory();
  }

  @Test
  void takesAFolderAsItIs() {
    assertThat(client().resolve(home.toString())).isEqualTo(home);
    assertThat(hub.requests).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "./missing", "../missing", "a/b/c", "a--b", "a b", "a?b", "a\0b"})
  void asksNothingAboutWhatIsNoName(String name) {
    assertThatThrownBy(() -> client().resolve(name))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContaining("no folder");
    assertThat(hub.requests).isEmpty();
  }

  @Test
  void explainsAnUnknownName() {
    assertThatThrownBy(() -> client().resolve("owner/tinny"))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContainingAll("owner/tinny", "spelling", "HF_TOKEN");
  }

  @ParameterizedTest
  @CsvSource({
    "HF_ENDPOINT, no address",
    "HF_HUB_ETAG_TIMEOUT, soon",
    "HF_TOKEN, se cret",
    "HTTP_PROXY, ftp://me:cret@127.0.0.1"
  })
  void refusesABadVariableWithoutRepeatingIt(String variable, String value) {
    environment.put(variable, value);
    assertThatThrownBy(this::resolve)
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContaining(variable)
        .hasMessageNotContaining(value);
  }

  @Test
  void threadsShareOneDownload() {
    List<CompletableFuture<Path>> calls =
        Stream.generate(
                () -> CompletableFuture.supplyAsync(this::resolve, Thread::startVirtualThread))
            .limit(4)
            .toList();
    calls.forEach(call -> assertComplete(call.join()));
    assertThat(hub.downloads()).hasSize(3);
  }
}
