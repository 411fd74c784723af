package dev.stemma.transformer.internal.hub;

import static dev.stemma.transformer.internal.hub.FakeHub.WEIGHTS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpHandler;
import dev.stemma.transformer.internal.hub.FakeHub.Request;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Tokens, redirects, proxies and certificates. */
class HttpTest extends HubFixture {
  @AutoClose private FakeHub other;

  @BeforeEach
  void startAnother() throws IOException {
    other = new FakeHub();
  }

  @Test
  void sendsTheTokenOfTheVariableOrElseOfTheLogin() throws IOException {
    assertThat(tokenSent()).isNull();
    Files.writeString(home.resolve(".cache/huggingface/token"), "saved\n");
    assertThat(tokenSent()).isEqualTo("Bearer saved");
    environment.put("HF_TOKEN", "named");
    assertThat(tokenSent()).isEqualTo("Bearer named");
    environment.put("HF_HUB_DISABLE_IMPLICIT_TOKEN", "1");
    assertThat(tokenSent()).isNull();
    environment.remove("HF_TOKEN");
    assertThat(tokenSent()).isNull();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      HEAD config.json      | 429 | Retry-After | 1             | 1
      GET model.safetensors | 429 | RateLimit   | "api";r=0;t=0 | 1
      HEAD vocab.txt        | 503 | Retry-After | 0             | 0
      """)
  void waitsAsLongAsABusyHubAsks(
      String request, int status, String header, String value, int seconds) {
    long[] times = new long[2];
    hub.on(
        request,
        exchange -> {
          times[0] = System.nanoTime();
          hub.on(
              request,
              again -> {
                times[1] = System.nanoTime();
                hub.serve(again);
              });
          exchange.getResponseHeaders().set(header, value);
          exchange.sendResponseHeaders(status, -1);
        });
    assertComplete(resolve());
    assertThat(times[1] - times[0]).isGreaterThanOrEqualTo(seconds * 1_000_000_000L);
  }

  @ParameterizedTest
  @CsvSource({"0, 6", "86400, 1"})
  void waitsNeitherForEverNorWithACachedCopyAtHand(String seconds, int asked) {
    HttpHandler busy =
        exchange -> {
          exchange.getResponseHeaders().set("Retry-After", seconds);
          exchange.sendResponseHeaders(429, -1);
        };
    hub.on("*", busy);
    assertFails(UncheckedIOException.class, "429", "Try later");
    assertThat(hub.requests).hasSize(asked);
    hub.mend();
    Path folder = resolve();
    hub.requests.clear();
    hub.on("*", busy);
    assertThat(resolve()).isEqualTo(folder);
    assertThat(hub.requests).hasSize(1);
  }

  @Test
  void goesOnWithoutATokenThatHasExpired() {
    environment.put("HF_TOKEN", "expired");
    hub.on(
        "*",
        exchange -> {
          boolean hasToken = exchange.getRequestHeaders().containsKey("Authorization");
          (hasToken ? FakeHub.status(401) : (HttpHandler) hub::serve).handle(exchange);
        });
    assertComplete(resolve());
    assertThat(tokens(hub.requests)).containsOnlyOnce("Bearer expired");
    assertThatThrownBy(() -> client().resolve("owner/private"))
        .hasMessageContainingAll("HF_TOKEN", "yours is rejected");
  }

  @Test
  void sendsTheTokenToNoOtherServer() {
    environment.put("HF_TOKEN", "secret");
    hub.on("*", FakeHub.redirect(other.address()));
    assertComplete(resolve());
    assertThat(tokens(hub.requests)).containsOnly("Bearer secret");
    assertThat(tokens(other.requests)).containsOnlyNulls();
  }

  @Test
  void keepsTheTokenWhenAModelWasRenamed() {
    environment.put("HF_TOKEN", "secret");
    hub.on(
        "*",
        exchange -> {
          String path = exchange.getRequestURI().getPath();
          if (path.startsWith("/tiny/")) {
            FakeHub.redirect("/owner").handle(exchange);
          } else {
            hub.serve(exchange);
          }
        });
    assertComplete(client().resolve("tiny"));
    assertThat(tokens(hub.requests)).containsOnly("Bearer secret");
  }

  @Test
  void takesALargeFilesHashFromTheHubAndItsBytesFromTheStorage() {
    hub.on("GET " + WEIGHTS, FakeHub.redirect(other.address()));
    hub.on(
        "HEAD " + WEIGHTS,
        exchange -> {
          exchange.getResponseHeaders().set("X-Linked-ETag", '"' + hub.hash(WEIGHTS) + '"');
          exchange.getResponseHeaders().set("X-Linked-Size", "10");
          FakeHub.redirect(other.address()).handle(exchange);
        });
    assertComplete(resolve());
    assertThat(other.requests).map(Request::method).containsExactly("GET");
  }

  @Test
  void followsNoRedirectInACircleOrToAFile() {
    hub.on("*", FakeHub.redirect(hub.address()));
    assertFails(UncheckedIOException.class, "too many redirects");
    hub.on("*", FakeHub.redirect("file://" + home));
    assertFails(UncheckedIOException.class, "no safe web address");
  }

  @ParameterizedTest
  @ValueSource(strings = {"http_proxy", "HTTP_PROXY", "ALL_PROXY"})
  void goesThroughAProxy(String variable) {
    environment.put(variable, other.address());
    assertComplete(resolve());
    assertThat(hub.requests).isEmpty();
    assertThat(other.requests).map(request -> request.address().getPort()).containsOnly(hub.port());
  }

  @Test
  void logsInToAProxy() {
    String login =
        "Basic " + Base64.getEncoder().encodeToString("me:p@ss".getBytes(StandardCharsets.UTF_8));
    other.on(
        "*",
        exchange -> {
          if (login.equals(exchange.getRequestHeaders().getFirst("Proxy-Authorization"))) {
            other.serve(exchange);
          } else {
            exchange.getResponseHeaders().set("Proxy-Authenticate", "Basic realm=\"proxy\"");
            exchange.sendResponseHeaders(407, -1);
          }
        });
    environment.put("HTTP_PROXY", other.address());
    assertFails(UncheckedIOException.class, "407", "password");
    environment.put("HTTP_PROXY", "me:p%40ss@127.0.0.1:" + other.port());
    assertComplete(resolve());
  }

  @Test
  void passesTheProxyByForAnExemptHost() {
    environment.put("HTTP_PROXY", other.address());
    environment.put("NO_PROXY", "127.0.0.1");
    assertComplete(resolve());
    assertThat(other.requests).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "*, true",
    "'a, .corp.test', true",
    "HUB.corp.test:443, true",
    "corp.test:80, false",
    "rp.test, false",
    "'', false"
  })
  void readsTheListOfExemptHosts(String list, boolean exempt) {
    assertThat(Proxies.isExempt(list, URI.create("https://hub.corp.test"))).isEqualTo(exempt);
  }

  @Test
  void speaksTlsToATrustedServerAndThroughAProxy() throws Exception {
    Path bundle = home.resolve("bundle.pem");
    try (FakeHub secure = FakeHub.secure(selfSigned(bundle));
        Tunnel proxy = new Tunnel(secure)) {
      environment.put("HF_ENDPOINT", secure.address());
      assertFails(UncheckedIOException.class, "certificate", "SSL_CERT_FILE");

      environment.put("SSL_CERT_FILE", bundle.toString());
      secure.on("*", FakeHub.redirect(other.address()));
      assertFails(UncheckedIOException.class, "no safe web address");

      secure.mend();
      environment.put("HTTPS_PROXY", proxy.address());
      environment.put("HF_TOKEN", "secret");
      assertComplete(resolve());
      assertThat(proxy.lines)
          .contains("CONNECT 127.0.0.1:" + secure.port() + " HTTP/1.1")
          .noneMatch(line -> line.contains("secret"));
    }
  }

  /** A server's identity. Its certificate is written to the bundle. */
  private SSLContext selfSigned(Path bundle) throws Exception {
    Path file = home.resolve("identity.p12");
    String password = "throwaway";
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "keytool").toString());
    command.addAll(
        List.of("-genkeypair -keyalg EC -dname CN=hub -ext san=ip:127.0.0.1".split(" ")));
    command.addAll(List.of("-alias", "hub", "-storepass", password, "-keystore", file.toString()));
    assertThat(new ProcessBuilder(command).start().waitFor()).isZero();

    KeyStore store = KeyStore.getInstance(file.toFile(), password.toCharArray());
    String certificate =
        Base64.getMimeEncoder().encodeToString(store.getCertificate("hub").getEncoded());
    String entry = "# A comment\r\n-----BEGIN CERTIFICATE-----\n%s\n-----END CERTIFICATE-----\n";
    Files.writeString(bundle, entry.formatted("unreadable") + entry.formatted(certificate));
    KeyManagerFactory keys = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
    keys.init(store, password.toCharArray());
    SSLContext context = SSLContext.getInstance("TLS");
    context.init(keys.getKeyManagers(), null, null);
    return context;
  }

  private String tokenSent() {
    resolve();
    return hub.requests.getLast().header("Authorization");
  }

  private static List<String> tokens(List<Request> requests) {
    return requests.stream().map(request -> request.header("Authorization")).toList();
  }
}
