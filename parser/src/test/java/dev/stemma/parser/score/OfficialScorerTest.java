package dev.stemma.parser.score;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.stemma.parser.Sentence;
import dev.stemma.parser.SharedData;
import dev.stemma.parser.internal.io.Treebanks;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Compares with the figures of the official scorer, which bench/peers/scorer_fixtures.py records
 * from the faulty parses that these tests leave in target/scorer-cases.
 */
class OfficialScorerTest {
  private static final Path FIXTURES = Path.of("src/test/resources/score");
  private static final Path CASES = Path.of("target/scorer-cases");

  @Test
  void printsTheOfficialTable() throws IOException {
    Scores scores =
        Scorer.score(
            FIXTURES.resolve("gold.conllu"),
            FIXTURES.resolve("system.conllu"),
            null,
            Scorer.Options.OFFICIAL);
    assertThat(scores.table()).isEqualTo(Files.readAllLines(FIXTURES.resolve("table.txt")));
  }

  static IntStream seeds() {
    return IntStream.range(0, 40);
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void agreesOnFaultyParses(int seed) throws IOException {
    assertAgrees("own-" + seed, FIXTURES.resolve("gold.conllu"), seed, 0.05 + 0.1 * (seed % 5));
  }

  @Tag("external")
  @ParameterizedTest
  @CsvSource({
    "en_ewt/en_ewt-ud-test, 0.02",
    "en_ewt/en_ewt-ud-dev, 0.3",
    "en_pud/en_pud-ud-test, 0.1",
    "fr_sequoia/fr_sequoia-ud-test, 0.05",
    "fr_sequoia/fr_sequoia-ud-dev, 0.4",
    "lt_alksnis/lt_alksnis-ud-test, 0.1",
    "ta_ttb/ta_ttb-ud-train, 0.2",
    "zh_gsdsimp/zh_gsdsimp-ud-test, 0.1"
  })
  void agreesOnFaultyParsesOfTreebanks(String name, double rate) throws IOException {
    assertAgrees(
        Path.of(name).getFileName().toString(), SharedData.resolve(name + ".conllu"), 1, rate);
  }

  private static void assertAgrees(String name, Path goldFile, long seed, double rate)
      throws IOException {
    List<Sentence> gold = Treebanks.read(List.of(goldFile), null);
    List<Sentence> system = Perturbation.of(gold, seed, rate);
    save(gold, CASES.resolve(name).resolve("gold.conllu"));
    save(system, CASES.resolve(name).resolve("system.conllu"));
    // Faulty parses of the gold text are compared both ways, for odd tokens on the gold side too.
    assertFigures(name, Scorer.score(gold, system, Scorer.Options.OFFICIAL));
    assertFigures(name + "-swapped", Scorer.score(system, gold, Scorer.Options.OFFICIAL));
  }

  private static void assertFigures(String name, Scores scores) throws IOException {
    List<List<String>> rows =
        Files.readAllLines(FIXTURES.resolve("figures.tsv")).stream()
            .map(line -> List.of(line.split("\t", -1)))
            .toList();
    List<String> figures =
        rows.stream().filter(row -> row.getFirst().equals(name)).findFirst().orElseThrow();
    assertThat(figures).hasSize(1 + Metric.values().length);
    for (Metric metric : Metric.values()) {
      double official =
          Double.parseDouble(figures.get(rows.getFirst().indexOf(metric.officialName())));
      assertThat(scores.f1(metric)).as("%s of %s", metric, name).isCloseTo(official, within(1e-4));
    }
  }

  private static void save(List<Sentence> sentences, Path file) throws IOException {
    Files.createDirectories(file.getParent());
    Files.writeString(
        file, sentences.stream().map(Sentence::toConllu).collect(Collectors.joining()));
  }
}
