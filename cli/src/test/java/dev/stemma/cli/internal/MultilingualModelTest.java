package dev.stemma.cli.internal;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.stemma.parser.Input;
import dev.stemma.parser.InputFormat;
import dev.stemma.parser.Parser;
import dev.stemma.parser.Sentence;
import dev.stemma.parser.Word;
import dev.stemma.tensor.InvalidInputException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The bundled models together. The answers are model-labelled. */
class MultilingualModelTest {
  private static final String GERMAN =
      "Die Kinder spielen im Garten, weil das Wetter heute so schön ist.";
  private static final String ENGLISH =
      "The children are playing outside because the weather is fine.";
  private static Parser parser;

  @BeforeAll
  static void load() {
    parser = Parser.automatic();
  }

  @AfterAll
  static void close() {
    parser.close();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          Am Abend ging sie zum Bahnhof. | de | An dem Abend ging sie zu dem Bahnhof . | gehen
          Elle parle du projet aux étudiants. | fr | Elle parle de le projet à les étudiants . | parler
          Вчера мы купили новую машину. | ru | Вчера мы купили новую машину . | купить
          他们在北京学习中文。 | zh | 他们 在 北京 学习 中文 。 | 学习
          私は毎日本を読みます。 | ja | 私 は 毎日 本 を 読み ます 。 | 読む
          """)
  void itNamesTheLanguageAndFindsTheWordsAndTheRoot(
      String text, String code, String words, String root) {
    List<Sentence> parsed = parser.parse(text);
    assertThat(codes(parsed)).isEqualTo(code);
    assertThat(String.join(" ", parsed.getFirst().forms())).isEqualTo(words);
    assertThat(parsed.getFirst().words())
        .filteredOn(word -> word.head() == 0)
        .map(Word::lemma)
        .containsExactly(root);
  }

  @Test
  void englishGetsTheEnglishModelsParseAndAHeadingItsNeighboursLanguage() {
    List<Sentence> parsed = parser.parse(ENGLISH + "\n\n" + GERMAN + "\n\nHotel\n\n" + GERMAN);
    assertThat(codes(parsed)).isEqualTo("- de de de");
    try (Parser english = Parser.english()) {
      assertThat(parsed.getFirst()).isEqualTo(english.parse(ENGLISH).getFirst());
    }
  }

  @Test
  void aLanguageThatItNeverLearntIsUndeterminedAndKeepsItsWords() {
    List<Sentence> parsed =
        parser.parse(
            "ذهب الولد إلى المدرسة في الصباح\n\nबच्चे बाहर खेल रहे हैं\n\nWczoraj poszłam z przyjaciółką do kina, żeby obejrzeć nowy film, który był bardzo długi.");
    assertThat(codes(parsed)).isEqualTo("und und und");
    assertThat(parsed.get(1).forms()).containsExactly("बच्चे", "बाहर", "खेल", "रहे", "हैं");
  }

  @Test
  void aQuotationInAnotherKnownScriptIsNoUnknownLanguage() {
    String text =
        "On the wall of the old house they had written мы все очень любим наш город, and then left.";
    assertThat(codes(parser.parse(text))).isEqualTo("-");
  }

  @Test
  void aNamedLanguageOverrulesTheChoice() {
    assertThat(codes(parser.inLanguage("French").parse("Merci."))).isEqualTo("fr");
    assertThat(codes(parser.inLanguage("en").parse(GERMAN))).doesNotContain("de");
    assertThatThrownBy(() -> parser.inLanguage("pl")).isInstanceOf(InvalidInputException.class);
  }

  @Test
  void splitWordsAreRoutedTooAndACommentIsObeyed() {
    Input tokens = Input.ofText(ENGLISH + "\n" + GERMAN + "\nDanke .\n", "tokens");
    assertThat(codes(parser.parse(tokens.withFormat(InputFormat.TOKENS)).toList()))
        .isEqualTo("- de de");
    Sentence named = parser.parse(Sentence.of(List.of("Die", "Kinder")).withComment("lang", "de"));
    assertThat(named.words()).map(Word::upos).containsExactly("DET", "NOUN");
  }

  @Test
  void itIsWithinSeventyMegabytes() throws IOException {
    try (Stream<Path> files = Files.walk(Path.of("../multilingual/src"))) {
      assertThat(files.filter(Files::isRegularFile).mapToLong(file -> file.toFile().length()).sum())
          .isLessThan(70_000_000);
    }
  }

  private static String codes(List<Sentence> sentences) {
    return sentences.stream().map(s -> s.comment("lang").orElse("-")).collect(joining(" "));
  }
}
