package dev.stemma.cli.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.stemma.cli.Main;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** {@code --model} with a hub on the loopback address, which has the parser owner/tiny. */
class HubModelTest extends CommandFixture {
  private static final List<String> PARSE =
      List.of("parse", "--device", "reference", "--input", "tokens", "--text", "a b c", "--model");

  private final List<String> asked = new CopyOnWriteArrayList<>();
  private HttpServer hub;
  private volatile Path published = Path.of(MODEL);

  @BeforeEach
  void start() throws IOException {
    hub = HttpServer.create(new InetSocketAddress(InetAddress.ofLiteral("127.0.0.1"), 0), 0);
    hub.createContext("/", this::answer);
    hub.start();
  }

  @AfterEach
  void stop() {
    hub.stop(0);
  }

  @Test
  void aParserFromTheHubParsesAsItsFolderDoes() throws Exception {
    assertThat(parseWith("owner/tiny").succeeded()).isEqualTo(run(PARSE, MODEL).succeeded());
  }

  @Test
  void trainingGoesOnFromAParserOnTheHub() throws Exception {
    Path trees = Path.of(TREES).toAbsolutePath();
    var flags = List.of("--device", "reference", "--max-steps", "1", "--from", "owner/tiny");
    launch("train", flags, "--train", trees, "--out", "mine").succeeded();
    assertThat(temp.resolve("mine/README.md")).content().contains("base_model: \"owner/tiny\"");
  }

  @Test
  void aMistypedFolderIsRefusedWithoutAWordToTheHub() throws Exception {
    Files.createDirectory(temp.resolve("owner"));
    parseWith("owner/tiny").refused("owner/tiny: there is no such folder");
    parseWith("my-modle").refused("my-modle: there is no such folder");
    run(PARSE, "").refused("name is empty");
    assertThat(asked).isEmpty();

    parseWith("owner/tinny@main").refused("'owner/tinny@main' is neither a folder nor a model");
  }

  @Test
  void anUnknownArchitectureIsRefusedBeforeItsWeightsAreAskedFor() throws Exception {
    published = Files.createDirectory(temp.resolve("published"));
    Files.writeString(published.resolve("config.json"), "{\"model_type\": \"bart\"}");
    Files.writeString(published.resolve("model.safetensors"), "large");
    Path text = Files.writeString(temp.resolve("text"), "a");
    launch("embed", "--device", "reference", "--encoder", "owner/tiny", text).refused("bart");
    assertThat(asked).isNotEmpty().noneMatch(path -> path.endsWith(".safetensors"));
  }

  private Result parseWith(String model) throws Exception {
    return launch(PARSE, model);
  }

  /** The hub's address comes from the environment, so this takes a JVM of its own. */
  private Result launch(Object... arguments) throws Exception {
    Path java = Path.of(System.getProperty("java.home"), "bin", "java");
    var jvm =
        List.of(java, "-XX:TieredStopAtLevel=1", "-cp", System.getProperty("java.class.path"));
    var builder = new ProcessBuilder(words(jvm, Main.class.getName(), List.of(words(arguments))));
    builder
        .environment()
        .keySet()
        .removeIf(name -> name.matches("(?i)HF_.*|HUGGING.*|.*_PROXY|.*_OFFLINE"));
    builder.environment().put("HF_HOME", temp.resolve("cache").toString());
    builder.environment().put("HF_ENDPOINT", "http://127.0.0.1:" + hub.getAddress().getPort());
    Path err = temp.resolve("err");
    Process process = builder.directory(temp.toFile()).redirectError(err.toFile()).start();
    String out = new String(process.getInputStream().readAllBytes(), UTF_8);
    return new Result(process.waitFor(), out, Files.readString(err));
  }

  private void answer(HttpExchange exchange) throws IOException {
    try (exchange) {
      String path = exchange.getRequestURI().getPath();
      asked.add(path);
      if (!path.startsWith("/owner/tiny/resolve/")) {
        exchange.sendResponseHeaders(401, -1);
        return;
      }
      Path source = published.resolve(Path.of(path).getFileName());
      if (!Files.exists(source)) {
        exchange.sendResponseHeaders(404, -1);
        return;
      }
      byte[] file = Files.readAllBytes(source);
      byte[] hash = MessageDigest.getInstance("SHA-256").digest(file);
      exchange.getResponseHeaders().set("X-Repo-Commit", "a".repeat(40));
      exchange.getResponseHeaders().set("ETag", HexFormat.of().formatHex(hash));
      if (exchange.getRequestMethod().equals("HEAD")) {
        exchange.sendResponseHeaders(200, -1);
      } else {
        exchange.sendResponseHeaders(200, file.length);
        exchange.getResponseBody().write(file);
      }
    } catch (NoSuchAlgorithmException e) {
      throw new AssertionError(e);
    }
  }
}
