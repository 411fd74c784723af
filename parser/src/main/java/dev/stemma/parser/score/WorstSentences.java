package dev.stemma.parser.score;

import java.util.Comparator;
import java.util.List;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;

/**
 * The report's sentences: those with the most wrong arcs, or those in which two systems' numbers of
 * them differ most.
 */
final class WorstSentences {
  private static final int SHOWN = 20;

  private final List<Evaluation> systems;
  private final List<List<Counts>> las;

  WorstSentences(List<Evaluation> systems) {
    this.systems = systems;
    this.las = systems.stream().map(system -> system.bySentence(Metric.LAS)).toList();
  }

  Html html() {
    IntUnaryOperator interest =
        systems.size() == 1 ? i -> errors(0, i) : i -> Math.abs(errors(0, i) - errors(1, i));
    List<Integer> chosen =
        IntStream.range(0, systems.getFirst().sentences())
            .filter(sentence -> interest.applyAsInt(sentence) > 0)
            .boxed()
            .sorted(Comparator.comparingInt(sentence -> -interest.applyAsInt(sentence)))
            .limit(SHOWN)
            .toList();
    return chosen.isEmpty()
        ? Html.of("<p>There are none.</p>")
        : Html.join(chosen.stream().map(this::sentence));
  }

  private int errors(int system, int sentence) {
    Counts counts = las.get(system).get(sentence);
    return counts.gold() - counts.correct();
  }

  private Html sentence(int place) {
    SentenceErrors gold = systems.getFirst().errors().get(place);
    String id = gold.id();
    return Html.of(
        "<article>\n<h3>%s</h3>\n<p dir=\"auto\">%s</p>\n%s\n</article>",
        id,
        gold.text(),
        Html.join(IntStream.range(0, systems.size()).mapToObj(i -> trees(i, place, id))));
  }

  private Html trees(int system, int place, String id) {
    SentenceErrors errors = systems.get(system).errors().get(place);
    return Html.of(
        """
        <details><summary>%s %s of %s gold arcs</summary>
        %s
        </details>
        <figure tabindex="0">%s</figure>""",
        systems.size() == 1 ? "The system misses" : "AB".charAt(system) + " misses",
        errors(system, place),
        las.get(system).get(place).gold(),
        Html.table(
            List.of("Word", "Gold", "System"),
            errors.wrong().stream()
                .map(
                    row ->
                        Html.row(
                            row.word().word().form(),
                            List.of(
                                SentenceErrors.describe(row.gold()),
                                SentenceErrors.describe(row.system()))))),
        new Html(errors.svg("The gold and the parsed tree of " + id)));
  }
}
