package dev.stemma.parser.internal.output;

import static dev.stemma.parser.OutputFormat.JSON;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import org.junit.jupiter.api.Test;

class JsonWriterTest {
  private final ObjectMapper mapper = new ObjectMapper();

  @Test
  void everyColumnHasItsField() throws IOException {
    JsonNode json = mapper.readTree(Written.as(JSON, Written.GAPPING));
    assertThat(json.toString())
        .startsWith("{\"id\":\"g1\",\"text\":\"Ann's got tea, Bo milk\",")
        .contains("\"docId\":null,\"lang\":null,\"start\":0,\"end\":22,");
    assertThat(json.at("/tokens/0"))
        .isEqualTo(
            mapper.readTree(
                """
                {"form": "Ann's", "words": [1, 2], "spaceAfter": true, "feats": null, "misc": null,
                 "start": 0, "end": 5}"""));
    assertThat(json.at("/words/0"))
        .isEqualTo(
            mapper.readTree(
                """
                {"id": 1, "form": "Ann", "lemma": "Ann", "upos": "PROPN", "xpos": "NNP",
                 "feats": "Number=Sing", "head": 3, "deprel": "nsubj",
                 "deps": [{"head": "3", "deprel": "nsubj"}], "misc": null,
                 "headProb": 0.99, "labelProb": 0.98, "start": 0, "end": 5}"""));
    assertThat(json.at("/words/3/misc").asText()).isEqualTo("SpaceAfter=No");
    assertThat(json.at("/words/6/deps/0/head").asText()).isEqualTo("6.1");
    assertThat(json.at("/emptyNodes"))
        .isEqualTo(
            mapper.readTree(
                """
                [{"id": "6.1", "form": null, "lemma": null, "upos": "VERB", "xpos": null,
                  "feats": null, "deps": [{"head": "3", "deprel": "conj"}], "misc": null}]"""));
  }

  @Test
  void anUnderscoreIsAFormButNoHead() throws IOException {
    JsonNode word = mapper.readTree(Written.as(JSON, "1 _ _ _ _ _ _ _ _ _\n")).at("/words/0");
    assertThat(word.get("form").asText()).isEqualTo("_");
    assertThat(word.get("head").isNull()).isTrue();
    assertThat(word.has("start")).isFalse();
  }

  @Test
  void anyTextStaysOnItsLineAndComesBack() throws IOException {
    String[] lines = Written.as(JSON, Written.hostile()).split("\\R", -1);
    assertThat(lines).hasSize(3);
    assertThat(mapper.readTree(lines[0]).at("/words/0/form").asText()).contains(Written.HOSTILE);
    JsonNode refused = mapper.readTree(lines[1]);
    assertThat(refused.get("error").asText()).startsWith("in:6:");
    assertThat(refused.get("conllu").asText()).contains(Written.HOSTILE);
  }
}
