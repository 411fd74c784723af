package dev.stemma.parser.score;

import static dev.stemma.parser.score.Scorer.Options.OFFICIAL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.JsonNode;
import dev.stemma.parser.Conllu;
import dev.stemma.parser.Sentence;
import dev.stemma.parser.internal.io.Treebanks;
import dev.stemma.tensor.internal.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * Compares with what bench/peers/evaluation_fixtures.py records, with the official scorer and
 * SciPy, from the two faulty parses that these tests leave in target/evaluation-cases.
 */
class EvaluationTest {
  private static final Path FIXTURES = Path.of("src/test/resources/score");
  private static final Path CASES = Path.of("target/evaluation-cases");

  private static List<Sentence> gold;
  private static Evaluation a;
  private static Evaluation b;

  @BeforeAll
  static void makeFaultyParses() throws IOException {
    List<Sentence> three = Treebanks.read(List.of(FIXTURES.resolve("gold.conllu")), null);
    gold = Collections.nCopies(30, three).stream().flatMap(List::stream).toList();
    Path goldFile = save(gold, "gold");
    a = Evaluation.of(goldFile, save(Perturbation.of(gold, 1, 0.09), "a"));
    b = Evaluation.of(goldFile, save(Perturbation.of(gold, 2, 0.08), "b"));
  }

  @ParameterizedTest
  @EnumSource
  void groupsEqualACountOnTheOfficialScorersAlignment(Grouping grouping) {
    Map<String, Counts> counted =
        recorded()
            .get(grouping.name())
            .propertyStream()
            .collect(
                Collectors.toMap(
                    Map.Entry::getKey,
                    row ->
                        new Counts(
                            row.getValue().get(0).asInt(),
                            row.getValue().get(1).asInt(),
                            row.getValue().get(2).asInt())));
    assertThat(a.by(grouping).rows()).isNotEmpty().isEqualTo(counted);
  }

  @Test
  void confusionsEqualThatCount() {
    assertThat(a.confusions().rows())
        .isNotEmpty()
        .map(
            row ->
                "%s %s %d %d".formatted(row.gold(), row.system(), row.count(), row.withRightHead()))
        .isEqualTo(recorded().get("confusions").valueStream().map(JsonNode::asText).toList());
  }

  /** Either side draws other samples, so they agree only to within the error of sampling. */
  @Test
  void intervalsAndPValuesAgreeWithSciPy() {
    Comparison comparison = Comparison.of(a, b, 40_000, 1);
    for (Metric metric : List.of(Metric.UPOS, Metric.UAS, Metric.LAS)) {
      JsonNode scipy = recorded().get("comparison").get(metric.officialName());
      Comparison.Row row = comparison.of(metric);
      assertAgrees(row.a(), scipy.get("a"));
      assertAgrees(row.b(), scipy.get("b"));
      assertAgrees(row.difference(), scipy.get("difference"));
      assertThat(row.p()).isCloseTo(scipy.get("p").asDouble(), within(0.01));
    }
  }

  @Test
  void aSystemDoesNotDifferFromItselfAndASeedRepeats() {
    Comparison.Row same = Comparison.of(a, a, 100, 1).of(Metric.LAS);
    assertThat(same.difference()).isEqualTo(new Comparison.Estimate(0, 0, 0));
    assertThat(same.p()).isEqualTo(1);
    assertThat(Comparison.of(a, b, 100, 1).json())
        .isEqualTo(Comparison.of(a, b, 100, 1).json())
        .isNotEqualTo(Comparison.of(a, b, 100, 2).json());
    assertThatThrownBy(
            () -> Comparison.of(a, Evaluation.of(gold.subList(0, 3), gold.subList(0, 3), OFFICIAL)))
        .hasMessageContaining("same gold");
  }

  @Test
  void groupsAndSentencesAddUpToTheirMetricUnderAnyOptions() {
    for (int seed = 0; seed < 8; seed++) {
      var options = new Scorer.Options(seed % 2 == 1, seed % 4 > 1, seed > 3);
      List<Sentence> some = gold.subList(0, 9);
      Evaluation run =
          Evaluation.of(
              Perturbation.of(some, seed, 0.3), Perturbation.of(some, -1 - seed, 0.3), options);
      for (Grouping grouping : Grouping.values()) {
        Collection<Counts> rows = run.by(grouping).rows().values();
        assertAddUp(rows, run.scores().of(grouping.metric()));
        assertThat(rows).allMatch(row -> row.correct() <= Math.min(row.gold(), row.system()));
      }
      for (Metric metric : Metric.values()) {
        assertAddUp(run.bySentence(metric), run.scores().of(metric));
      }
      assertThat(Report.of(run).html()).contains("gold missed");
    }
  }

  @Test
  void theReportDrawsWordsAndHeadsThatOnlyTheSystemHas() {
    List<Sentence> right =
        Conllu.read("1 a _ _ _ _ 0 root _ _\n2 b _ _ _ _ 1 obj _ _\n\n1 c _ _ _ _ 0 root _ _\n");
    List<Sentence> wrong = Conllu.read("1 ab _ _ _ _ 0 root _ _\n2 c _ _ _ _ 1 conj _ _\n");
    assertThat(Report.of(Evaluation.of(right, wrong, OFFICIAL)).html())
        .containsSubsequence(
            "misses 2 of 2",
            "no such word",
            ">ab</text>",
            "misses 1 of 1",
            "conj of ab (-1)",
            ">conj from outside<");
  }

  @Test
  void theReportLeadsFromTheLabelWithTheMostErrorsToThem() {
    String gold =
        "1 a _ _ _ _ 0 root _ _\n2 b _ _ _ _ 1 rare _ _\n3 c _ _ _ _ 1 obj _ _\n4 d _ _ _ _ 1 obj _ _\n5 e _ _ _ _ 1 obj _ _\n";
    String parsed = gold.replace("1 rare", "3 rare").replaceAll("([de] _ _ _ _) 1", "$1 3");
    assertThat(Report.of(Evaluation.of(Conllu.read(gold), Conllu.read(parsed), OFFICIAL)).html())
        .containsSubsequence(
            "href=\"#errors-1\">obj</a></th><td>2</td>",
            "href=\"#errors-2\">rare</a></th><td>1</td>",
            ">root</th><td>0</td>",
            "<aside id=\"errors-1\"><h2>Errors of obj",
            "obj of a (-3)",
            "obj of c (-1)");
  }

  private static void assertAddUp(Collection<Counts> parts, Counts whole) {
    assertThat(parts.stream().reduce(Counts::plus).orElseThrow())
        .isEqualTo(new Counts(whole.correct(), whole.gold(), whole.system()));
  }

  private static void assertAgrees(Comparison.Estimate ours, JsonNode scipy) {
    double tolerance = 0.02 * (ours.high() - ours.low());
    assertThat(ours.value()).isCloseTo(scipy.get(0).asDouble(), within(1e-4));
    assertThat(ours.low()).isCloseTo(scipy.get(1).asDouble(), within(tolerance));
    assertThat(ours.high()).isCloseTo(scipy.get(2).asDouble(), within(tolerance));
  }

  private static JsonNode recorded() {
    return Json.read(FIXTURES.resolve("evaluation.json"));
  }

  private static Path save(List<Sentence> sentences, String name) throws IOException {
    return Files.writeString(
        Files.createDirectories(CASES).resolve(name + ".conllu"),
        sentences.stream().map(Sentence::toConllu).collect(Collectors.joining()));
  }
}
