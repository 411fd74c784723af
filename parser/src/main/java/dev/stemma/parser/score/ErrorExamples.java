package dev.stemma.parser.score;

import dev.stemma.parser.score.SentenceErrors.Row;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The sections that the report's labels and confusions link to, each with a few of its errors. */
final class ErrorExamples {
  private static final int SHOWN = 3;

  /** Shorter sentences are mostly fragments, which teach little. */
  private static final int FEWEST_WORDS = 6;

  private record Mistake(int system, SentenceErrors sentence, Row row, String gold, String given) {
    int words() {
      return row.word().home().words().size();
    }
  }

  private final List<Evaluation> systems;
  private final List<Mistake> mistakes = new ArrayList<>();
  private final List<Html> sections = new ArrayList<>();

  ErrorExamples(List<Evaluation> systems) {
    this.systems = systems;
    for (int system = 0; system < systems.size(); system++) {
      Scorer scorer = systems.get(system).scorer();
      for (SentenceErrors sentence : systems.get(system).errors()) {
        for (Row row : sentence.wrong()) {
          mistakes.add(
              new Mistake(
                  system, sentence, row, label(scorer, row.gold()), label(scorer, row.system())));
        }
      }
    }
    mistakes.sort(
        Comparator.comparing((Mistake m) -> m.words() < FEWEST_WORDS)
            .thenComparingInt(Mistake::words));
  }

  /** The words that have or are given this label, and whose arc is wrong. */
  long count(String label) {
    return mistakes.stream().filter(concerns(label)).count();
  }

  /** Returns the label as a link, if it has errors. */
  Html ofLabel(String label) {
    return link(label, "Errors of " + label, concerns(label));
  }

  Html ofConfusion(Evaluation system, Confusions.Row pair) {
    int place = systems.indexOf(system);
    return link(
        pair.gold() + " → " + pair.system(),
        pair.gold() + " taken for " + pair.system(),
        m -> m.system == place && m.gold.equals(pair.gold()) && m.given.equals(pair.system()));
  }

  /** Those that have been linked to so far. */
  Html sections() {
    return Html.join(sections.stream());
  }

  private Html link(String text, String title, Predicate<Mistake> isWanted) {
    List<Mistake> all = mistakes.stream().filter(isWanted).toList();
    if (all.isEmpty()) {
      return Html.of("%s", text);
    }
    List<Mistake> shown =
        IntStream.range(0, systems.size())
            .boxed()
            .flatMap(system -> all.stream().filter(m -> m.system == system).limit(SHOWN))
            .toList();
    int number = sections.size() + 1;
    sections.add(
        Html.of(
            """
            <aside id="errors-%s"><h2>%s <a href="#row-%s">Back</a></h2>
            <p>%s of %s, from short sentences. Gold is above the words, and the parse below.</p>
            %s</aside>""",
            number,
            title,
            number,
            shown.size(),
            all.size(),
            Html.join(shown.stream().map(this::example))));
    return Html.of("<a id=\"row-%s\" href=\"#errors-%s\">%s</a>", number, number, text);
  }

  private Html example(Mistake mistake) {
    Row row = mistake.row;
    String id = mistake.sentence.id();
    return Html.of(
        """
        <div class="example"><h4>%s%s</h4>
        <p dir="auto">%s</p>
        <p><b>%s</b>: <span class="missed">%s</span>, but <span class="wrong">%s</span></p>
        <figure>%s</figure></div>""",
        systems.size() == 1 ? "" : "AB".charAt(mistake.system) + ": ",
        id,
        mistake.sentence.text(),
        row.word().word().form(),
        SentenceErrors.describe(row.gold()),
        SentenceErrors.describe(row.system()),
        new Html(mistake.sentence.excerpt(row, "One error in " + id)));
  }

  private static Predicate<Mistake> concerns(String label) {
    return mistake -> Stream.of(mistake.gold, mistake.given).anyMatch(label::equals);
  }

  private static String label(Scorer scorer, @Nullable Node node) {
    return node == null ? "" : scorer.label(node.word());
  }
}
