package dev.stemma.parser.score;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.stemma.parser.Sentence;
import dev.stemma.parser.Word;
import dev.stemma.tensor.InvalidInputException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalInt;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ScorerTest {
  private static final List<Sentence> GOLD =
      parse("It 2 nsubj:pass", "broke 0 root", "$ 2 obj", "…» 2 punct");

  @ParameterizedTest
  @CsvSource({
    "false, false, 75, 75",
    "true, false, 100, 100",
    "false, true, 75, 50",
    "true, true, 100, 66.667"
  })
  void optionsLeaveOutPunctuationAndKeepSubtypes(
      boolean noPunctuation, boolean subtypes, double uas, double las) {
    List<Sentence> system = parse("It 2 nsubj", "broke 0 root", "$ 2 obj", "…» 3 punct");
    Scores scores = Scorer.score(GOLD, system, new Scorer.Options(noPunctuation, subtypes, false));
    assertThat(scores.f1(Metric.UAS)).isCloseTo(uas, within(1e-3));
    assertThat(scores.f1(Metric.LAS)).isCloseTo(las, within(1e-3));
    assertThat(scores.of(Metric.WORDS).gold()).isEqualTo(4);
  }

  @Test
  void aMissingHeadIsLeftOutOfGoldAndWrongInASystem() {
    List<Sentence> partial = parse("It -1 _", "broke 0 root", "$ 2 obj", "…» 2 punct");
    assertThat(Scorer.score(partial, GOLD, Scorer.Options.OFFICIAL).of(Metric.LAS))
        .isEqualTo(new Counts(3, 3, 3, OptionalInt.of(3)));
    assertThat(Scorer.score(GOLD, partial, Scorer.Options.OFFICIAL).f1(Metric.UAS)).isEqualTo(75);
  }

  @Test
  void jsonHasUnroundedFiguresUnderTheOfficialNames() throws IOException {
    Scores scores =
        Scorer.score(
            parse("a 0 root", "b 1 dep", "c 1 dep"),
            parse("a 0 root", "b 1 dep", "c 2 dep"),
            Scorer.Options.OFFICIAL);
    JsonNode json = new ObjectMapper().readTree(scores.json());
    assertThat(json.size()).isEqualTo(15);
    assertThat(json.get("UAS").doubleValue()).isCloseTo(200 / 3.0, within(1e-12));
    assertThat(json.get("AllTags").doubleValue()).isEqualTo(100);
  }

  @Test
  void refusesAnotherTextByLine(@TempDir Path folder) throws IOException {
    Path gold =
        Files.writeString(folder.resolve("gold"), "# a comment\n" + GOLD.getFirst().toConllu());
    Path system =
        Files.writeString(
            folder.resolve("system"), parse("It 2 nsubj", "broken 0 root").getFirst().toConllu());
    assertThatThrownBy(() -> Scorer.score(gold, system, null, Scorer.Options.OFFICIAL))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageStartingWith(
            system
                + ":2: the texts differ: this one has \"n\" where the gold one, at "
                + gold
                + ":4, has \"$…»\".");
  }

  @Test
  void refusesATextThatEndsEarly() {
    assertThatThrownBy(() -> Scorer.score(GOLD, parse("It 0 root"), Scorer.Options.OFFICIAL))
        .hasMessageStartingWith("system sentence 1, word 1: the texts differ: this one ends");
    assertThatThrownBy(() -> Scorer.score(GOLD, List.of(), Scorer.Options.OFFICIAL))
        .hasMessageContaining("no sentences");
  }

  private static List<Sentence> parse(String... arcs) {
    List<Word> words = new ArrayList<>();
    for (String arc : arcs) {
      String[] parts = arc.split(" ", -1);
      words.add(Word.of(words.size() + 1, parts[0]).withArc(Integer.parseInt(parts[1]), parts[2]));
    }
    return List.of(new Sentence(List.of(), words, List.of(), List.of()));
  }
}
