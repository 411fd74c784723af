package dev.stemma.transformer;

import static dev.stemma.transformer.TokenizerFixtures.joined;
import static org.assertj.core.api.Assertions.assertThat;

import dev.stemma.transformer.internal.hub.Hub;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The published tokenizers on real text, against digests of what transformers gives. */
@Tag("external")
class PublishedTokenizersTest {
  private static final Path DATA =
      Path.of(Objects.requireNonNullElse(System.getenv("STEMMA_DATA"), "../../shared/data"));

  @TempDir Path scratch;

  @ParameterizedTest
  @ValueSource(
      strings = {
        "sentence-transformers/all-MiniLM-L6-v2",
        "google-bert/bert-base-cased",
        "google-bert/bert-base-multilingual-cased",
        "distilbert/distilbert-base-uncased",
        "FacebookAI/roberta-base",
        "FacebookAI/xlm-roberta-base",
        "answerdotai/ModernBERT-base",
        "sentence-transformers/all-mpnet-base-v2"
      })
  void givesTheIdsAndOffsetsOfTransformers(String name) throws Exception {
    Path folder = Hub.fromEnvironment().resolveWithoutWeights(name);
    Tokenizer tokenizer = Tokenizer.load(folder);
    // ModernBERT is published with a tokenizer.json alone.
    Tokenizer bare =
        Tokenizer.load(
            name.contains("ModernBERT") ? folder : TokenizerFixtures.bareCopy(folder, scratch));
    List<String[]> rows =
        Files.readAllLines(TokenizerFixtures.ROOT.resolve("digests.tsv")).stream()
            .map(line -> line.split("\t", -1))
            .filter(row -> row[0].equals(name))
            .toList();
    assertThat(rows).hasSize(12);

    for (String[] row : rows) {
      String file = row[1];
      List<String> lines = List.of(Files.readString(DATA.resolve(file)).split("\n"));
      List<List<Tokenizer.Piece>> pieces =
          lines.stream().map(tokenizer::encodeWithOffsets).toList();
      List<String> words =
          lines.stream()
              .flatMap(line -> Stream.of(line.split(" ")))
              .filter(word -> !word.isEmpty())
              .distinct()
              .toList();

      assertThat(digest(pieces, TokenizerFixtures::ids)).as("ids of " + file).isEqualTo(row[2]);
      assertThat(digest(pieces, TokenizerFixtures::offsets))
          .as("offsets in " + file)
          .isEqualTo(row[3]);
      assertThat(digest(words, word -> joined(tokenizer.encodeWord(word))))
          .as("words of " + file)
          .isEqualTo(row[4]);
      assertThat(digest(words, word -> joined(bare.encodeWord(word))))
          .as("words of " + file + " by the bare vocabulary")
          .isEqualTo(row[4]);
    }
  }

  private static <T> String digest(List<T> items, Function<T, String> line)
      throws NoSuchAlgorithmException {
    byte[] text =
        items.stream().map(line).collect(Collectors.joining("\n")).getBytes(StandardCharsets.UTF_8);
    return HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(text), 0, 8);
  }
}
