package dev.stemma.train.internal.data;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stemma.parser.Sentence;
import dev.stemma.parser.Task;
import dev.stemma.parser.internal.graph.Edge;
import dev.stemma.parser.internal.graph.GraphCodec;
import dev.stemma.parser.score.Metric;
import dev.stemma.parser.score.Scorer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * What is left of gold graphs after the trip through a model's labels, were it to make no mistake.
 */
@Tag("external")
class GraphCeilingTest {
  @ParameterizedTest
  @CsvSource({"en_ewt,train,99.5", "ta_ttb,train,99.5", "lt_alksnis,dev,99.5"})
  void goldGraphsSurviveEncoding(String treebank, String part, double floor) {
    Path folder =
        Path.of(
            Objects.requireNonNullElse(System.getenv("STEMMA_DATA"), "../../shared/data"),
            treebank);
    Function<String, GoldCorpus> read =
        name ->
            new GoldCorpus(
                List.of(folder.resolve(treebank + "-ud-" + name + ".conllu")),
                null,
                Set.of(Task.GRAPH));
    List<String> known = read.apply(part).stats().graphLabels().labels().names();
    List<Sentence> gold = read.apply("test").trees();
    List<Sentence> restored = new ArrayList<>();
    for (Sentence sentence : gold) {
      List<Edge> edges =
          GraphCodec.encode(sentence).stream()
              .map(
                  e ->
                      e.withLabel(GraphCodec.backOff(e.label(), known::contains).orElse("unknown")))
              .toList();
      restored.add(GraphCodec.decode(sentence, sentence, edges));
    }
    double elas =
        Scorer.score(gold, restored, new Scorer.Options(false, false, true)).f1(Metric.ELAS);
    System.out.printf("%s: ELAS %.2f with %d labels%n", treebank, elas, known.size());
    assertThat(elas).isGreaterThanOrEqualTo(floor);
  }
}
