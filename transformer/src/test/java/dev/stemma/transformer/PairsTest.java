package dev.stemma.transformer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Pairs and truncation, against {@code encoder_fixtures.py pairs}. */
class PairsTest {
  record Case(
      String tokenizer,
      List<String> texts,
      int limit,
      Integer overlap,
      int window,
      List<Integer> ids,
      List<Integer> segments,
      String places) {}

  static Stream<Case> cases() throws IOException {
    return Stream.of(
        new ObjectMapper()
            .readValue(TokenizerFixtures.ROOT.resolve("pairs.json").toFile(), Case[].class));
  }

  @ParameterizedTest
  @MethodSource("cases")
  void idsAndSegmentsAreThoseOfTransformers(Case expected) {
    check(Tokenizer.load(TokenizerFixtures.ROOT.resolve(expected.tokenizer())), expected);
  }

  /** With no settings beside it, the file's own template decides. */
  @ParameterizedTest
  @ValueSource(strings = {"bert-uncased", "roberta", "xlm-roberta", "xlnet"})
  void soAreThoseOfTheFileAlone(String name, @TempDir Path folder) throws IOException {
    Files.copy(
        TokenizerFixtures.ROOT.resolve(name + "/tokenizer.json"), folder.resolve("tokenizer.json"));
    Tokenizer tokenizer = Tokenizer.load(folder);
    cases().filter(each -> each.tokenizer().equals(name)).forEach(each -> check(tokenizer, each));
    assertThatIllegalArgumentException().isThrownBy(() -> tokenizer.encodePair("a", "b", 4));
  }

  private static void check(Tokenizer tokenizer, Case expected) {
    List<String> texts = expected.texts();
    if (texts.size() == 1) {
      check(tokenizer.encode(texts.getFirst(), expected.limit()), expected);
      return;
    }
    Tokenizer.Pair pair;
    if (expected.overlap() == null) {
      check(tokenizer.encodePair(texts.getFirst(), texts.getLast(), expected.limit()), expected);
      pair = tokenizer.encodePairWithOffsets(texts.getFirst(), texts.getLast(), expected.limit());
    } else {
      var windows =
          tokenizer.encodeWindows(
              texts.getFirst(), texts.getLast(), expected.limit(), expected.overlap());
      pair = windows.get(expected.window());
      boolean reachesEnd =
          pair.pieces().stream().anyMatch(p -> p.end() == texts.getLast().length());
      assertThat(expected.window() == windows.size() - 1).isEqualTo(reachesEnd);
    }
    check(pair.encoding(), expected);
    List<Tokenizer.Piece> pieces = pair.pieces();
    assertThat(
            IntStream.range(0, pieces.size())
                .mapToObj(
                    i ->
                        pair.sequenceIds()[i]
                            + ":"
                            + pieces.get(i).start()
                            + "-"
                            + pieces.get(i).end()))
        .as("%s", expected)
        .containsExactly(expected.places().split(" "));
  }

  @Test
  void refusesWindowsThatCannotAdvance() {
    Tokenizer tokenizer = Tokenizer.load(TokenizerFixtures.ROOT.resolve("bert-uncased"));
    assertThatThrownBy(() -> tokenizer.encodeWindows("the the", "the ".repeat(9), 8, 3))
        .hasMessageContaining("Shorten it");
    assertThat(tokenizer.encodeWindows("the the", "the ".repeat(9), 8, 2)).hasSize(7);
  }

  private static void check(Tokenizer.Encoding actual, Case expected) {
    assertThat(IntStream.of(actual.ids()).boxed()).as("%s", expected).isEqualTo(expected.ids());
    assertThat(IntStream.of(actual.segments()).boxed())
        .as("%s", expected)
        .isEqualTo(expected.segments());
  }
}
