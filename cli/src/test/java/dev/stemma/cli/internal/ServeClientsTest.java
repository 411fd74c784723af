package dev.stemma.cli.internal;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The server as a client of UDPipe meets it. This needs Python with pip. */
@Tag("external")
class ServeClientsTest extends ServerFixture {
  @Test
  void udapisClientOfUdpipeWorksUnchanged() throws Exception {
    String text = "we cannot go. a cat ran.";
    String server = address.toString().replaceFirst("/$", "");
    ProcessBuilder builder =
        new ProcessBuilder("../bench/peers/udpipe-client", server, text)
            .redirectError(ProcessBuilder.Redirect.INHERIT);
    builder.environment().put("no_proxy", address.getHost());
    Process process = builder.start();
    JsonNode got = JSON.readTree(process.getInputStream().readAllBytes());
    assertThat(process.waitFor()).isZero();

    assertThat(got.get("models")).hasToString("[\"tiny-all\",\"model\"]");
    assertThat(got.get("multipart").asText()).isEqualTo(parsed(text));
    assertThat(got.get("sentences")).hasToString("[\"we cannot go.\",\"a cat ran.\"]");
    assertThat(got.get("from_text")).isEqualTo(arcs(parsed(text)));
    assertThat(got.get("from_words")).isEqualTo(arcs(parsed(text, "--input", "tokens")));
  }

  /** The form, tag, head and relation of each word. */
  private static JsonNode arcs(String conllu) {
    return JSON.valueToTree(
        conllu
            .lines()
            .filter(line -> line.matches("\\d+\t.*"))
            .map(line -> line.split("\t", -1))
            .map(columns -> String.join(" ", columns[1], columns[3], columns[6], columns[7]))
            .toList());
  }
}
