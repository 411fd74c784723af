package dev.stemma.transformer;

import static dev.stemma.transformer.TokenizerFixtures.ROOT;
import static dev.stemma.transformer.TokenizerFixtures.bareCopy;
import static dev.stemma.transformer.TokenizerFixtures.joined;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.stemma.tensor.internal.Json;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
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
    assertThat(digest(ids.stream())).startsWith(digest);
  }

  @ParameterizedTest
  @CsvFileSource(resources = "/tokenizers/decoded.tsv", delimiter = '\t')
  void decodesAsTransformers(
      String name, boolean tidies, String pieces, String texts, String withoutSpecials)
      throws Exception {
    bareCopy(ROOT.resolve(name), folder);
    Files.copy(ROOT.resolve(name).resolve("tokenizer.json"), folder.resolve("tokenizer.json"));
    Path file = folder.resolve("tokenizer_config.json");
    ObjectNode settings = Files.exists(file) ? (ObjectNode) Json.read(file) : Json.object();
    Json.write(file, settings.put("clean_up_tokenization_spaces", tidies));
    Tokenizer tokenizer = Tokenizer.load(folder);
    int size = tokenizer.vocabularySize();
    List<int[]> sequences = new ArrayList<>();
    INPUTS.get("texts").forEach(text -> sequences.add(tokenizer.encode(text.asText())));
    IntStream.range(1, 30)
        .mapToObj(step -> IntStream.range(step, step + 40).map(i -> i * step % size).toArray())
        .forEach(sequences::add);

    assertThat(digest(IntStream.range(0, size).mapToObj(tokenizer::piece))).startsWith(pieces);
    assertThat(digest(sequences.stream().map(tokenizer::decode))).startsWith(texts);
    assertThat(digest(sequences.stream().map(tokenizer::decodeSkippingSpecials)))
        .startsWith(withoutSpecials);
    IntStream.range(0, size)
        .forEach(id -> assertThat(tokenizer.id(tokenizer.piece(id))).hasValue(id));
    assertThat(tokenizer.id("no such piece")).isEmpty();
    assertThatThrownBy(() -> tokenizer.decode(size)).isInstanceOf(IndexOutOfBoundsException.class);
  }

  @Test
  void findsItsMask() throws IOException {
    Tokenizer renamed = Tokenizer.load(withSettings("roberta", "{\"mask_token\": \"<hidden>\"}"));
    assertThat(renamed.piece(renamed.maskId().orElseThrow())).isEqualTo("<hidden>");
    assertThat(Tokenizer.load(ROOT.resolve("prefix-space")).maskId()).hasValue(4);
    assertThat(Tokenizer.load(ROOT.resolve("added-tokens")).maskId()).isEmpty();
  }

  @Test
  void refusesAnUnknownDecoderOnlyWhenItDecodes() throws IOException {
    var json = (ObjectNode) Json.read(ROOT.resolve("roberta/tokenizer.json"));
    json.putObject("decoder").put("type", "CTC");
    Json.write(folder.resolve("tokenizer.json"), json);
    Tokenizer tokenizer = Tokenizer.load(folder);
    assertAsTransformers("roberta", tokenizer);
    assertThatThrownBy(() -> tokenizer.decode(5)).hasMessageContainingAll("tokenizer.json", "CTC");
  }

  @ParameterizedTest
  @FieldSource("FAMILIES")
  void aLimitGivesTheStartOfALongTextsPieces(String name) {
    Tokenizer tokenizer = Tokenizer.load(ROOT.resolve(name));
    for (String text :
        List.of("我们读书".repeat(17_000), " ".repeat(66_000) + "the words ".repeat(20))) {
      assertThat(Arrays.copyOf(tokenizer.encode(text, 32).ids(), 30))
          .isEqualTo(Arrays.copyOf(tokenizer.encode(text), 30));
    }
  }

  @Test
  void aLimitBoundsTheMemoryWhateverTheTextsLength() {
    Tokenizer tokenizer = Tokenizer.load(ROOT.resolve("xlm-roberta"));
    String text = "我们读书。".repeat(2_000_000);
    var thread = (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();
    long before = thread.getCurrentThreadAllocatedBytes();
    assertThat(tokenizer.encodePair(text, text, 256).ids()).hasSize(256);
    assertThat(thread.getCurrentThreadAllocatedBytes() - before).isLessThan(100_000_000);
  }

  private static String digest(Stream<String> lines) throws NoSuchAlgorithmException {
    byte[] text = String.join("\n", lines.toList()).getBytes(UTF_8);
    return HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(text));
  }

  private Path withSettings(String name, String settings) throws IOException {
    for (String file : List.of("tokenizer.json", "config.json")) {
      Path source = ROOT.resolve(name.replace("modernbert", "bert-cased"));
      Files.copy(source.resolve(file), folder.resolve(file));
    }
    if (name.equals("modernbert")) {
      Json.write(folder.resolve("config.json"), Json.object().put("model_type", name));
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
