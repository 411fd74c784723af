package dev.stemma.cli.internal;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.PipedInputStream;
import java.io.PipedOutputStream;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;

/**
 * Partition {@code stemma serve} in this process, on a tiny model with every task and one with
 * trees.
 */
abstract class ServerFixture extends CommandFixture {
  static final String FORM = "application/x-www-form-urlencoded";
  static final ObjectMapper JSON = new ObjectMapper();

  private static final String TREEBANK =
      """
      # text = a cat ran.
      1 a a DET _ _ 2 det 2:det _
      2 cat cat NOUN _ _ 3 nsubj 3:nsubj _
      3 ran run VERB _ Tense=Past 0 root 0:root SpaceAfter=No
      4 . . PUNCT _ _ 3 punct 3:punct _

      # text = we cannot go.
      1 we we PRON _ _ 4 nsubj 4:nsubj _
      2-3 cannot _ _ _ _ _ _ _ _
      2 can can AUX _ _ 4 aux 4:aux _
      3 not not PART _ _ 4 advmod 4:advmod _
      4 go go VERB _ _ 0 root 0:root SpaceAfter=No
      5 . . PUNCT _ _ 4 punct 4:punct _

      """;

  @TempDir static Path models;
  static Path tiny;
  static URI address;
  static HttpClient client;
  private static Thread server;

  @BeforeAll
  static void start() throws IOException {
    String rows =
        TREEBANK
            .lines()
            .map(line -> line.startsWith("#") ? line : line.replace(' ', '\t'))
            .collect(Collectors.joining("\n", "", "\n"));
    Path treebank = Files.writeString(models.resolve("tiny.conllu"), rows.repeat(4));
    tiny = models.resolve("tiny-all");
    List<Object> device = List.of("--device", "cpu", "--threads", 1);
    List<Object> steps =
        List.of("--max-steps", 2, "--segmenter-steps", 40, "--allow-unknown-words");
    run("train", device, steps, "--encoder", ENCODER, "--train", treebank, "--out", tiny)
        .succeeded();

    PipedInputStream log = new PipedInputStream(1 << 16);
    PrintStream err = new PrintStream(new PipedOutputStream(log), true, StandardCharsets.UTF_8);
    Streams streams = new Streams(InputStream.nullInputStream(), err, err, false, false);
    String[] arguments = words("serve", device, "--port", 0, "--model", tiny, MODEL);
    server = Thread.ofPlatform().start(() -> Stemma.run(streams, arguments));
    address =
        announced(
            new BufferedReader(new InputStreamReader(log, StandardCharsets.UTF_8)).readLine());
    client =
        HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .proxy(HttpClient.Builder.NO_PROXY)
            .build();
  }

  @AfterAll
  static void stop() throws InterruptedException {
    client.close();
    server.interrupt();
    server.join();
  }

  static URI announced(String line) {
    assertThat(line).matches("Serving .* at http://127\\.0\\.0\\.1:\\d+/");
    return URI.create(line.substring(line.lastIndexOf(' ') + 1));
  }

  /** What the command line makes of the text. */
  static String parsed(String text, Object... flags) {
    return run(
            "parse",
            "--device",
            "cpu",
            "--threads",
            1,
            "--model",
            tiny,
            "--text",
            text,
            List.of(flags))
        .succeeded();
  }

  static HttpResponse<String> send(HttpRequest.Builder request) {
    return client.sendAsync(request.build(), HttpResponse.BodyHandlers.ofString()).join();
  }

  static HttpResponse<String> get(URI uri) {
    return send(HttpRequest.newBuilder(uri));
  }

  static JsonNode json(HttpResponse<String> response) {
    assertThat(response.statusCode()).as(response.body()).isEqualTo(200);
    try {
      return JSON.readTree(response.body());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Waits for something that another thread or process does. */
  static void await(BooleanSupplier condition) throws InterruptedException {
    Instant deadline = Instant.now().plusSeconds(60);
    while (!condition.getAsBoolean()) {
      assertThat(Instant.now()).as("the time of waiting").isBefore(deadline);
      Thread.sleep(50);
    }
  }
}
