package dev.stemma.transformer;

import static dev.stemma.transformer.TokenizerFixtures.ROOT;
import static dev.stemma.transformer.TokenizerFixtures.bareCopy;
import static dev.stemma.transformer.TokenizerFixtures.joined;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.stemma.tensor.internal.Json;
import dev.stemma.transformer.internal.checkpoint.CheckpointWriter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvFileSource;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.FieldSource;

/** Tiny tokenizers of every kind, against what transformers makes of some hard strings. */
class TokenizerTest {
  static final List<String> FAMILIES =
      List.of("bert-uncased", "bert-cased", "mpnet", "roberta", "xlm-roberta", "xlnet");
  static final List<String> REARRANGED = List.of("prefix-space", "unsplit", "added-tokens");
  private static final JsonNode INPUTS = Json.read(ROOT.resolve("inputs.json"), Json.SMALL);

  @TempDir Path folder;

  @ParameterizedTest
  @FieldSource({"FAMILIES", "REARRANGED"})
  void readsTokenizerJson(String name) throws IOException {
    assertAsTransformers(name, Tokenizer.load(ROOT.resolve(name)));
    Files.copy(ROOT.resolve(name).resolve("tokenizer.json"), folder.resolve("tokenizer.json"));
    assertAsTransformers(name, Tokenizer.load(folder));
  }

  @ParameterizedTest
  @CsvFileSource(resources = "/tokenizers/overruled.tsv", delimiter = '\t')
  void theSettingsOverruleTokenizerJsonAsInTransformers(String name, String settings, String digest)
      throws Exception {
    Tokenizer tokenizer = Tokenizer.load(withSettings(name, settings));
    List<String> ids =
        INPUTS
            .get("texts")
            .valueStream()
            .map(text -> joined(tokenizer.encode(text.asText())))
            .toList();
    byte[] hash =
        MessageDigest.getInstance("SHA-256").digest(String.join("\n", ids).getBytes(UTF_8));
    assertThat(HexFormat.of().formatHex(hash)).startsWith(digest);
  }

  @Test
  void aParserOfFormatOneKeepsItsPiecesEvenWhenSavedAgain(@TempDir Path saved) throws IOException {
    withSettings("bert-cased", "{\"do_lower_case\": true}");
    Files.writeString(folder.resolve("stemma.json"), "{\"format_version\": 1}");
    Tokenizer tokenizer = Tokenizer.load(folder);
    assertAsTransformers("bert-cased", tokenizer);
    new CheckpointWriter(folder, tokenizer.files())
        .write(saved, Json.read(folder.resolve("config.json")), Map.of());
    assertAsTransformers("bert-cased", Tokenizer.load(saved));
  }

  private Path withSettings(String name, String settings) throws IOException {
    for (String file : List.of("tokenizer.json", "config.json")) {
      Files.copy(ROOT.resolve(name).resolve(file), folder.resolve(file));
    }
    Files.writeString(folder.resolve("tokenizer_config.json"), settings);
    return folder;
  }

  @ParameterizedTest
  @FieldSource("FAMILIES")
  void readsABareVocabulary(String name) throws IOException {
    assertAsTransformers(name, Tokenizer.load(bareCopy(ROOT.resolve(name), folder)));
  }

  @ParameterizedTest
  @FieldSource("FAMILIES")
  void knowsTheFamilyByItsFilesAlone(String name) throws IOException {
    Files.delete(bareCopy(ROOT.resolve(name), folder).resolve("config.json"));
    assertAsTransformers(name, Tokenizer.load(folder));
  }

  @ParameterizedTest
  @FieldSource("FAMILIES")
  void itsFilesLoadAsTheSameTokenizerElsewhere(String name) throws IOException {
    for (Path source : List.of(ROOT.resolve(name), bareCopy(ROOT.resolve(name), folder))) {
      Path copy = Files.createTempDirectory(folder, "copy");
      Files.copy(source.resolve("config.json"), copy.resolve("config.json"));
      for (Path file : Tokenizer.load(source).files()) {
        Files.copy(file, copy.resolve(file.getFileName()));
      }
      assertAsTransformers(name, Tokenizer.load(copy));
    }
  }

  /** transformers takes do_lower_case from there, and would lowercase a cased model without it. */
  @Test
  void itsFilesIncludeTheSettingsBesideTokenizerJson() {
    assertThat(Tokenizer.load(ROOT.resolve("bert-cased")).files())
        .map(file -> file.getFileName().toString())
        .containsExactly(
            "tokenizer.json",
            "tokenizer_config.json",
            "special_tokens_map.json",
            "added_tokens.json");
  }

  @Test
  void aTokenizerJsonOfAnotherFamilyStandsAlone() throws IOException {
    bareCopy(ROOT.resolve("bert-uncased"), folder);
    Files.copy(ROOT.resolve("roberta/tokenizer.json"), folder.resolve("tokenizer.json"));
    assertAsTransformers("roberta", Tokenizer.load(folder));
  }

  @ParameterizedTest
  @CsvSource({
    "bert-cased, vocab.txt",
    "bert-cased, tokenizer_config.json",
    "roberta, merges.txt",
    "roberta, vocab.json",
    "xlnet, tokenizer.json"
  })
  void readsAFileWithAByteOrderMarkAndOtherLineEnds(String name, String file) throws IOException {
    bareCopy(ROOT.resolve(name), folder);
    String text = Files.readString(ROOT.resolve(name).resolve(file));
    for (String end : List.of("\r\n", "\r")) {
      Files.writeString(folder.resolve(file), "\uFEFF" + (text + "\n\n").replace("\n", end));
      assertAsTransformers(name, Tokenizer.load(folder));
    }
  }

  @ParameterizedTest
  @CsvSource({
    "bert-cased, 2, 3, 1",
    "roberta, 0, 2, 3",
    "xlm-roberta, 0, 2, 3",
    "xlnet, '', 4 3, 0"
  })
  void namesItsSpecialPieces(String name, String prefix, String suffix, int unknown) {
    Tokenizer tokenizer = Tokenizer.load(ROOT.resolve(name));
    assertThat(joined(tokenizer.prefix())).isEqualTo(prefix);
    assertThat(joined(tokenizer.suffix())).isEqualTo(suffix);
    assertThat(tokenizer.unknownId()).isEqualTo(unknown);
  }

  @ParameterizedTest
  @CsvSource({
    "bert-uncased, [SEP]",
    "bert-cased, [SEP]",
    "roberta, </s>",
    "xlm-roberta, </s>",
    "xlnet, <sep>"
  })
  void aWordThatSpellsASpecialPieceIsOrdinaryText(String name, String separator) {
    Tokenizer tokenizer = Tokenizer.load(ROOT.resolve(name));
    int id = tokenizer.suffix()[0];
    assertThat(Arrays.stream(tokenizer.encode(separator)).filter(i -> i == id)).hasSize(2);
    assertThat(tokenizer.encodeWord(separator)).hasSizeGreaterThan(2).doesNotContain(id);
  }

  @ParameterizedTest
  @FieldSource("FAMILIES")
  void takesWhatPythonCannotPass(String name) {
    Tokenizer tokenizer = Tokenizer.load(ROOT.resolve(name));
    assertThat(tokenizer.encode("a\uD83D b\uDE00")).isEqualTo(tokenizer.encode("a\uFFFD b\uFFFD"));
    assertThat(tokenizer.encodeWord("")).isEmpty();
  }

  /** Work that grew with the square of a run's length would take minutes here. */
  @ParameterizedTest
  @FieldSource("FAMILIES")
  @Timeout(60)
  void getsThroughLongRuns(String name) {
    Tokenizer tokenizer = Tokenizer.load(ROOT.resolve(name));
    String text = " ".repeat(200_000) + "e".repeat(50_000) + "\u0301\u0323".repeat(10_000) + " e";
    List<Tokenizer.Piece> pieces = tokenizer.encodeWithOffsets(text);
    assertThat(pieces.get(pieces.size() - tokenizer.suffix().length - 1).end())
        .isEqualTo(text.length());
  }

  @Test
  void threadsShareItAndKeepTheirArrays() {
    Tokenizer shared = Tokenizer.load(ROOT.resolve("roberta"));
    Tokenizer fresh = Tokenizer.load(ROOT.resolve("roberta"));
    List<String> words = IntStream.range(0, 3000).mapToObj(i -> "w" + i).toList();
    words.parallelStream().forEach(word -> Arrays.fill(shared.encodeWord(word), -1));
    assertThat(words.parallelStream().map(shared::encodeWord).toList())
        .containsExactlyElementsOf(words.stream().map(fresh::encodeWord).toList());
  }

  private static void assertAsTransformers(String name, Tokenizer tokenizer) {
    JsonNode expected = Json.read(ROOT.resolve(name).resolve("expected.json"), Json.SMALL);
    List<String> differences = new ArrayList<>();
    compare("texts", text -> joined(tokenizer.encode(text)), expected.get("ids"), differences);
    compare(
        "texts",
        text -> TokenizerFixtures.offsets(tokenizer.encodeWithOffsets(text)),
        expected.get("offsets"),
        differences);
    compare(
        "words", word -> joined(tokenizer.encodeWord(word)), expected.get("words"), differences);
    assertThat(differences).as(name).isEmpty();
    assertThat(tokenizer.vocabularySize()).isEqualTo(expected.get("size").intValue());
  }

  private static void compare(
      String inputs, UnaryOperator<String> ours, JsonNode expected, List<String> differences) {
    assertThat(expected).isNotEmpty().hasSameSizeAs(INPUTS.get(inputs));
    for (int i = 0; i < expected.size(); i++) {
      JsonNode input = INPUTS.get(inputs).get(i);
      String actual = ours.apply(input.textValue());
      if (!actual.equals(expected.get(i).textValue())) {
        differences.add("%n%s gives%n\"%s\", not%n%s".formatted(input, actual, expected.get(i)));
      }
    }
  }
}
