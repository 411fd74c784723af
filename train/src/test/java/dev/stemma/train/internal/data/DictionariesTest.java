package dev.stemma.train.internal.data;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.stemma.parser.internal.tags.Lexicon.Entry;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DictionariesTest {
  @TempDir Path temp;

  @ParameterizedTest
  @ValueSource(
      strings = {
        "cafés\tcafé\tNOUN\nran\trun\nDr.\n",
        "\uFEFFcafés\tcafé\tNOUN\r\nran\trun\t\r\nDr.\t\t",
        "# mine\n\n cafe\u0301s  cafe\u0301 noun\rran run \rDr."
      })
  void aListReadsTheSameHoweverItWasSaved(String text) throws IOException {
    assertThat(read(text))
        .containsExactly(
            new Entry("cafés", "café", "NOUN"),
            new Entry("ran", "run", "_"),
            new Entry("Dr.", "Dr.", "_"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"ran,run,VERB", "ran;run", "ran\trun\tVBD", "ran\t\tVERB", "a\tb\tX\tc"})
  void aBadLineIsNamed(String line) {
    assertThatThrownBy(() -> read("walk\n" + line)).hasMessageContaining("words.tsv:2: expected");
  }

  @ParameterizedTest
  @ValueSource(strings = {"run\tVERB", "\trun\tVERB", "run VERB"})
  void aTagIsNotTakenForALemma(String line) {
    assertThatThrownBy(() -> read(line))
        .hasMessageContaining("words.tsv:1: VERB stands where the lemma should");
  }

  @ParameterizedTest
  @ValueSource(strings = {"form\tlemma\tupos", "Word\tLemma", "FORM", "```tsv"})
  void aTitleRowAndAMarkdownFenceAreNoWords(String title) throws IOException {
    assertThat(read(title + "\nsought\tseek\tVERB\nform\n```\n"))
        .extracting(Entry::form)
        .containsExactly("sought", "form");
  }

  @ParameterizedTest
  @ValueSource(strings = {"My verbs", "Verbs of my thesis"})
  void aTitleInProseIsNamed(String title) {
    assertThatThrownBy(() -> read(title + "\nsought\tseek\tVERB"))
        .hasMessageContaining("words.tsv:1");
  }

  private List<Entry> read(String text) throws IOException {
    return Dictionaries.read(List.of(Files.writeString(temp.resolve("words.tsv"), text)), null);
  }
}
