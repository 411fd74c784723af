package dev.stemma.cli.internal;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.stemma.cli.Main;
import java.io.BufferedReader;
import java.io.IOException;
import java.net.Socket;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublisher;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ServeCommandTest extends ServerFixture {
  private static final String ALL = "tokenizer=normalized_spaces&tagger&parser";
  private static final String TEXT = "we cannot go. a cat\nran.\n\n\"é\" \\ 😀 + & ran.";

  @Test
  void modelsAreListedWithTheirStages() throws IOException {
    JsonNode expected =
        JSON.readTree(
            """
            {"models": {"tiny-all": ["tokenizer", "tagger", "parser"], "model": ["parser"]},
             "default_model": "tiny-all"}""");
    assertThat(json(get(address.resolve("models")))).isEqualTo(expected);
    assertThat(json(post("models", FORM, BodyPublishers.noBody()))).isEqualTo(expected);
  }

  @Test
  void aQueryAFormAndAnUploadAllGetTheCommandLinesAnswer() {
    String part = "--b\r\nContent-Disposition: form-data; name=\"%s\"%s\r\n\r\n%s\r\n";
    String multipart =
        part.formatted("data", "; filename=\"in.txt\"", TEXT)
            + part.formatted("tokenizer", "", "normalized_spaces")
            + part.formatted("tagger", "", "")
            + "--b--\r\n";
    String expected = parsed(TEXT);
    for (HttpResponse<String> response :
        List.of(
            get(
                address.resolve(
                    "process?" + encoded(TEXT, ALL + "&padding=" + "x".repeat(60_000)))),
            process(TEXT, ALL + "&model=tiny"),
            post(
                "process?parser=",
                "multipart/form-data; boundary=\"b\"",
                BodyPublishers.ofString(multipart)))) {
      JsonNode answer = json(response);
      assertThat(answer.get("result").asText()).isEqualTo(expected);
      assertThat(answer.get("model").asText()).isEqualTo("tiny-all");
      assertThat(answer.get("acknowledgements")).hasSize(1);
    }
  }

  @Test
  void everyInputGetsTheCommandLinesAnswer() {
    String tokens = parsed("a cat\nwe go .", "--input", "tokens");
    assertThat(result("a  cat\nwe\tgo .", "input=horizontal&tagger&parser"))
        .isEqualTo("# newpar\n" + tokens);
    assertThat(result("a\tDET\ncat\n\nwe\ngo\n.", "input=vertical&tagger&parser"))
        .isEqualTo("# newpar\n" + tokens);
    assertThat(result(tokens, "tagger&parser=scores")).isEqualTo(parsed(tokens, "--scores"));
    assertThat(result("a cat ran. we go.", "tokenizer=presegmented&tagger&parser"))
        .isEqualTo(parsed("a cat ran. we go.", "--input", "lines"));
    assertThat(result("", ALL)).isEmpty();
  }

  @Test
  void aStageThatIsOffLeavesItsColumns() {
    String word = "1\tcat\tL\tU\t_\t_\t_\t_\t_\t_\n\n";
    assertThat(result(word, "tagger=none")).isEqualTo(word);
    assertThat(result(word, "parser"))
        .startsWith("# copied_columns = LEMMA UPOS\n1\tcat\tL\tU\t_\t_\t0\troot\t0:root\t");
    assertThat(result(word, "tagger")).doesNotContain("\tU\t").endsWith("\t_\t_\t_\t_\n\n");
    assertThat(result(word, "parser&model=model")).endsWith("\t0\troot\t_\t_\n\n");
  }

  @Test
  void spacesAndRangesAreRecordedAsUdpipeDoes() {
    String text = "\t😀  a\r\n";
    assertThat(result(text, "tokenizer=ranges;presegmented"))
        .contains(
            "\tSpacesAfter=\\s\\s|SpacesBefore=\\t|TokenRange=1:2\n",
            "\tSpacesAfter=\\r\\n|TokenRange=4:5\n");
    assertThat(result(text, "tokenizer=normalized_spaces;ranges"))
        .contains("\tTokenRange=1:2\n", "\tTokenRange=4:5\n");
  }

  /** The words and paragraphs are those that UDPipe 1's readers give. */
  @Test
  void splitTextIsReadAsUdpipeReadsIt() {
    String text = "a\u2003b \u2003 \u00A0 c\u00A0\nd\fe \u2028\n \nf\rg\r\n\r\nh";
    assertThat(result(text, "input=horizontal&tagger&parser&output=vertical=paragraphs"))
        .isEqualTo("a\u2003b\n\u2003\n \nc \n\nd\fe\n\u2028\n\n\nf\n\ng\n\n\nh\n\n");
    assertThat(result(text, "input=horizontal&tagger&parser"))
        .contains("\n2\t\u2003\t", "\n3\t \t");
    assertThat(result("a\n\u2003\n\nc\n\n\nd", "input=vertical&output=horizontal=paragraphs"))
        .isEqualTo("a \u2003\nc\n\nd\n");
  }

  @Test
  void rareWhiteSpaceIsEscapedAsInUd() {
    String text = "\fa\u00A0\u2028\u3000\u0085";
    String conllu = result(text, "tokenizer");
    assertThat(conllu)
        .contains("\tSpacesAfter=\\u00A0\\u2028\\u3000\\u0085|SpacesBefore=\\u000C\n");
    assertThat(result(conllu, "output=plaintext")).isEqualTo(text);
  }

  @Test
  void bytesThatAFormLeavesUnescapedAreUtf8() {
    assertThat(
            json(post(
                    "process",
                    FORM,
                    BodyPublishers.ofString("data=é+😀=&input=horizontal&output=horizontal")))
                .get("result")
                .asText())
        .isEqualTo("é 😀=\n");
    String latin1 = "--b\r\nContent-Disposition: form-data; name=\"data\"\r\n\r\né\r\n--b--\r\n";
    assertRefused(
        post(
            "process",
            "multipart/form-data; boundary=b",
            BodyPublishers.ofString(latin1, StandardCharsets.ISO_8859_1)),
        400,
        "UTF-8");
  }

  @Test
  void plaintextGivesAnyTextBack() {
    List<String> bits =
        List.of(
            "a", "cannot", ".", " ", " ", "\n", "\r\n", "\t", "\u00A0", "\u2028", "\\s", "|", "😀",
            "\u0301", "\uFEFF");
    Random random = new Random(1);
    for (int round = 0; round < 30; round++) {
      String text =
          random.ints(12, 0, bits.size()).mapToObj(bits::get).collect(Collectors.joining()) + "a";
      assertThat(result(text, "tokenizer&output=plaintext")).isEqualTo(text);
    }
    assertThat(result(result(TEXT + "\n", "tokenizer"), "output=plaintext")).isEqualTo(TEXT + "\n");
  }

  @Test
  void wordsOrTokensAreWrittenInEachFormat() {
    String rest = "\t_".repeat(7);
    String conllu =
        "# newdoc\n1-2\tdu@\tSpaceAfter=No\n1\tde@\t_\n2\tle@\t_\n3\t!@\t_\n\n# newpar\n1\t1 000@\t_\n\n"
            .replace("@", rest);
    assertThat(result(conllu, "output=horizontal")).isEqualTo("de le !\n1\u00A0000\n");
    assertThat(result(conllu, "output=horizontal=paragraphs")).isEqualTo("de le !\n\n1\u00A0000\n");
    assertThat(result(conllu, "output=vertical")).isEqualTo("de\nle\n!\n\n1 000\n\n");
    assertThat(result(conllu, "output=vertical=paragraphs")).isEqualTo("de\nle\n!\n\n\n1 000\n\n");
    assertThat(result(conllu, "output=plaintext=normalized_spaces")).isEqualTo("du!\n\n1 000\n");
    assertThat(result("1\u00A0000 a", "input=horizontal&output=vertical"))
        .isEqualTo("1 000\na\n\n");
  }

  @Test
  void clientsAtOnceAndALongRequestEachGetTheirOwnAnswer() {
    List<String> texts = new ArrayList<>(List.of("we cannot go. ".repeat(300)));
    IntStream.rangeClosed(1, 16).forEach(i -> texts.add("a cat ".repeat(i) + "ran."));
    List<String> alone = texts.stream().map(text -> result(text, ALL)).toList();
    assertThat(alone.getFirst()).isEqualTo(parsed(texts.getFirst()));
    try (ExecutorService clients = Executors.newVirtualThreadPerTaskExecutor()) {
      List<CompletableFuture<String>> together =
          texts.stream()
              .map(text -> CompletableFuture.supplyAsync(() -> result(text, ALL), clients))
              .toList();
      assertThat(together).map(CompletableFuture::join).isEqualTo(alone);
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          tokenizer                           | 'data' is missing
          data=a&model=<b>                    | no model '<b>'. Choose from tiny-all, model.
          data=a&tokenizer&model=model        | has no tokenizer
          data=a&tagger&model=model           | has no tagger
          data=a&input=xml                    | no input 'xml'
          data=a&output=matxin                | no output 'matxin'
          data=no+columns                     | data:1:
          data=a%0A%09b&input=vertical        | data:2: there is no word
          data=%E9&tokenizer                  | not valid UTF-8
          tokenizer&data=100%                 | Write it as %25
          tokenizer&data=a%C3                 | not valid UTF-8
          data=100%&tokenizer                 | Write it as %25
          """)
  void aMistakeIsPlainTextWithStatus400(String form, String message) {
    assertRefused(post("process", FORM, BodyPublishers.ofString(form)), 400, message);
  }

  @Test
  void aFaultLateInTheInputIsFoundBeforeAnyAnswer() {
    assertRefused(
        process("a\n".repeat(3000) + "a ".repeat(2001), "input=horizontal"),
        400,
        "data:3001: the sentence is over the limit");
  }

  @Test
  void aBodyThatIsNoFormIsRefused() {
    assertRefused(
        post("process", "application/json", BodyPublishers.ofString("{}")), 400, "not a form");
    assertRefused(
        post("process", "multipart/form-data; boundary=b", BodyPublishers.ofString("--b\r\nx")),
        400,
        "malformed");
  }

  @Test
  void fourMebibytesAreTheMostWhetherOrNotTheLengthIsGiven() {
    String most = "input=vertical&data=a&padding=";
    most += "x".repeat((4 << 20) - most.length());
    assertThat(post("process", FORM, BodyPublishers.ofString(most)).statusCode()).isEqualTo(200);
    BodyPublisher over = BodyPublishers.ofString(most + "x");
    assertRefused(post("process", FORM, over), 413, "4 MiB");
    assertRefused(post("process", FORM, BodyPublishers.fromPublisher(over)), 413, "4 MiB");
  }

  @Test
  void thePageMayLoadOnlyItsOwnFilesAndDrawsAsTheCommandLineDoes() {
    HttpResponse<String> page = get(address);
    assertThat(page.body()).contains("<title>Stemma</title>");
    assertThat(page.headers().firstValue("Content-Security-Policy").orElseThrow())
        .startsWith("default-src 'none'; script-src 'self';");
    JsonNode drawn = json(post("draw", FORM, BodyPublishers.ofString(encoded(TEXT, ""))));
    assertThat(drawn.get("svg").asText()).isEqualTo(parsed(TEXT, "--scores", "--output", "svg"));
    assertThat(drawn.get("conllu").asText()).isEqualTo(parsed(TEXT, "--scores"));
  }

  @Test
  void jsonFromTheCommandLineHasOffsetsWithoutBeingAsked() throws IOException {
    List<String> lines =
        parsed("😀 a\n\n cat", "--input", "lines", "--output", "json").lines().toList();
    assertThat(lines).hasSize(2).noneMatch(line -> line.contains("TokenRange"));
    assertThat(JSON.readTree(lines.getLast()).at("/words/0/start").asInt()).isEqualTo(7);
  }

  @Test
  void badFlagsAndABusyPortAreRefused() {
    run("serve", "--port", 70_000).refused("--port");
    run("serve", "--host", "").refused("--host is empty");
    run("serve", "--model", MODEL, MODEL).refused("named 'model' too");
    run("serve", "--device", "cpu", "--model", MODEL, "--port", address.getPort())
        .refused("Cannot listen on 127.0.0.1");
  }

  @Test
  @DisabledOnOs(OS.WINDOWS)
  void aSlowUploadTakesNoPlaceAndASignalWaitsForIt() throws Exception {
    Path java = Path.of(System.getProperty("java.home"), "bin", "java");
    List<String> jvm =
        List.of(
            "-XX:TieredStopAtLevel=1",
            "-cp",
            System.getProperty("java.class.path"),
            Main.class.getName());
    Process process =
        new ProcessBuilder(
                words(
                    java,
                    jvm,
                    "serve",
                    "--device",
                    "reference",
                    "--model",
                    MODEL,
                    "--port",
                    0,
                    "--queue",
                    1))
            .start();
    try (BufferedReader log = process.errorReader()) {
      URI own = announced(log.readLine());
      URI request = own.resolve("process?data=a&input=vertical&parser");
      try (Socket slow = occupy(own)) {
        assertThat(get(request).statusCode()).isEqualTo(200);
        process.toHandle().destroy();
        await(() -> get(own.resolve("health")).statusCode() == 503);
        assertRefused(get(request), 503, "shutting down");
        assertThat(finish(slow)).contains("HTTP/1.1 200", "\\troot\\t");
      }
      assertThat(process.waitFor()).isZero();
      assertThat(log.lines())
          .containsExactly("Stopping, once the requests under way are answered.");
    } finally {
      process.destroyForcibly();
    }
  }

  /** Sends all of a request but its last byte, and waits until the server reads it. */
  private static Socket occupy(URI server) throws Exception {
    Socket socket = new Socket(server.getHost(), server.getPort());
    String head =
        """
        POST /process?input=vertical&parser HTTP/1.1\r
        Host: localhost\r
        Connection: close\r
        Content-Length: 6\r
        Expect: 100-continue\r
        \r
        """;
    socket.getOutputStream().write(head.getBytes(StandardCharsets.UTF_8));
    assertThat(socket.getInputStream().readNBytes(12))
        .asString(StandardCharsets.UTF_8)
        .endsWith("100");
    socket.getOutputStream().write("data=".getBytes(StandardCharsets.UTF_8));
    return socket;
  }

  private static String finish(Socket socket) throws IOException {
    socket.getOutputStream().write('a');
    return new String(socket.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
  }

  private static void assertRefused(HttpResponse<String> response, int status, String message) {
    assertThat(response.statusCode()).as(response.body()).isEqualTo(status);
    assertThat(response.body()).contains(message).hasLineCount(1);
    assertThat(response.headers().firstValue("Content-Type").orElseThrow())
        .startsWith("text/plain");
    assertThat(response.headers().firstValue("X-Content-Type-Options")).contains("nosniff");
  }

  private static String result(String data, String parameters) {
    return json(process(data, parameters)).get("result").asText();
  }

  private static HttpResponse<String> process(String data, String parameters) {
    return post("process", FORM, BodyPublishers.ofString(encoded(data, parameters)));
  }

  private static String encoded(String data, String parameters) {
    return "data=" + URLEncoder.encode(data, StandardCharsets.UTF_8) + "&" + parameters;
  }

  private static HttpResponse<String> post(String path, String type, BodyPublisher body) {
    return send(
        HttpRequest.newBuilder(address.resolve(path)).header("Content-Type", type).POST(body));
  }
}
