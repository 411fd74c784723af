package dev.stemma.cli.internal.serve;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.eclipse.jetty.io.SocketChannelEndPoint;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Whom the server answers, and how long it waits for them. */
@Timeout(value = 20, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class ServerTest {
  private static final String UPLOAD =
      "POST /process HTTP/1.1\r\nHost: localhost\r\nContent-Length: 100000\r\n\r\ndata=";
  private static final List<ServedModel> MODELS =
      Stream.of("mine", "english", "czech-pdt")
          .map(name -> new ServedModel(name, TinyParser.PARSER))
          .toList();

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          200 | /models | Host: localhost:8001
          200 | /models | Host: [::1]:8001
          200 | /models | Host: 127.0.0.1:8001; Origin: http://127.0.0.1:8001
          200 | /models | Host: Proxy.example; Origin: https://proxy.example
          200 | /models | Host: 127.0.0.1:8001; Origin: https://proxy.example
          200 | /models | Host: localhost; Origin: https://a.example; Sec-Fetch-Site: same-origin
          200 | /       | Host: localhost; Sec-Fetch-Site: cross-site
          403 | /models | Host: other.example; Sec-Fetch-Site: same-origin
          403 | /       | Host: localhost.other.example
          403 | /health | Host: 127.0.0.1.other.example
          403 | /models | Host: localhost:8001; Origin: http://localhost:3000
          403 | /models | Host: localhost; Origin: null
          403 | /process?data=a&input=vertical | Host: localhost; Origin: https://other.example
          403 | /process?data=a&input=vertical | Host: localhost; Sec-Fetch-Site: cross-site
          """)
  void answersOnlyItsOwnNamesAndPages(int status, String path, String headers) throws IOException {
    try (Server server = start();
        Socket client =
            send(
                server,
                "GET %s HTTP/1.0\r\n%s\r\n\r\n".formatted(path, headers.replace("; ", "\r\n")))) {
      String answer = new String(client.getInputStream().readAllBytes(), UTF_8);
      assertThat(answer).startsWith("HTTP/1.1 " + status);
      assertThat(answer.contains("--allow-host")).isEqualTo(status == 403);
      assertThat(answer).doesNotContain("acknowledgements");
    }
  }

  @Test
  void aClientThatReadsOrSendsSlowlyDoesNotHoldUpTheShutdown() throws IOException {
    String form =
        "input=horizontal&data=" + (("a".repeat(30) + "+").repeat(10) + "%0A").repeat(13_000);
    String head =
        "POST /process HTTP/1.1\r\nHost: localhost\r\nContent-Length: " + form.length() + "\r\n";
    Server server = start();
    try (Socket sender = send(server, head + "Expect: 100-continue\r\n\r\ninput=");
        Socket reader = send(server, head + "\r\n" + form)) {
      assertThat(sender.getInputStream().readNBytes(12)).asString(UTF_8).endsWith("100");
      assertThat(reader.getInputStream().readNBytes(12)).asString(UTF_8).endsWith("200");
      server.close();
      assertThat(reader.getInputStream().readAllBytes())
          .asString(UTF_8)
          .doesNotEndWith("\r\n0\r\n\r\n");
    }
  }

  @Test
  void aFullQueueRefusesUntilItsSlowestClientHasHadItsTime() throws Exception {
    for (Duration patience : List.of(Duration.ofHours(1), Duration.ZERO)) {
      try (Server server = start(1, patience);
          Socket slow = send(server, UPLOAD + "a".repeat(20_000))) {
        while (!answer(server, "/health").contains("\"queued\":1")) {
          Thread.sleep(10);
        }
        String answer = answer(server, "/process?data=a&input=vertical");
        if (patience.isZero()) {
          assertThat(answer).startsWith("HTTP/1.1 200");
          assertThat(slow.getInputStream().read()).isEqualTo(-1);
        } else {
          assertThat(answer).startsWith("HTTP/1.1 503").contains("Retry-After: 1", "queue is full");
        }
      }
    }
  }

  @Test
  void aClientThatHasGoneLosesItsPlaceAndItsParse() throws Exception {
    Admission admission = new Admission(1, Duration.ofHours(1));
    try (ServerSocketChannel listener = ServerSocketChannel.open()) {
      listener.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
      SocketChannel client = SocketChannel.open(listener.getLocalAddress());
      SocketChannel accepted = listener.accept();
      accepted.configureBlocking(false);
      Connection connection = new Connection(new SocketChannelEndPoint(accepted, null, null, null));
      try (Admission.Ticket first = admission.enter(connection)) {
        first.grow();
        assertThat(connection.hasGone()).isFalse();
        client.close();
        while (!connection.hasGone()) {
          Thread.sleep(10);
        }
        try (Admission.Ticket second = admission.enter(connection)) {
          second.grow();
          assertThat(Thread.interrupted()).isTrue();
          assertThat(accepted.isOpen()).isFalse();
        }
      }
    }
    assertThat(admission.taken()).isZero();
  }

  @ParameterizedTest
  @CsvSource({
    "'', mine",
    "en, english",
    "eng, english",
    "en_ewt, english",
    "english-ewt, english",
    "english-ewt-ud-2.15-241121, english",
    "czech, czech-pdt",
    "cs, czech-pdt",
    "mine-ud-2.15, mine"
  })
  void udpipesNamesChooseAModel(String name, String chosen) {
    assertThat(ServedModel.choose(MODELS, name).name()).isEqualTo(chosen);
  }

  @ParameterizedTest
  @ValueSource(strings = {"german-gsd-ud-2.15-241121", "de", "englishman", "old_english", "mine-2"})
  void aNameOfNoServedLanguageIsRefused(String name) {
    assertThatThrownBy(() -> ServedModel.choose(MODELS, name)).isInstanceOf(Refusal.class);
  }

  private static String answer(Server server, String path) throws IOException {
    try (Socket client = send(server, "GET " + path + " HTTP/1.0\r\nHost: localhost\r\n\r\n")) {
      return new String(client.getInputStream().readAllBytes(), UTF_8);
    }
  }

  private static Server start() {
    return start(64, Duration.ofMillis(300));
  }

  private static Server start(int places, Duration patience) {
    var settings = new Server.Settings("127.0.0.1", 0, List.of("proxy.example"), places, patience);
    return new Server(MODELS, settings, System.err);
  }

  private static Socket send(Server server, String request) throws IOException {
    Socket socket = new Socket(InetAddress.getLoopbackAddress(), server.port());
    socket.getOutputStream().write(request.getBytes(UTF_8));
    return socket;
  }
}
