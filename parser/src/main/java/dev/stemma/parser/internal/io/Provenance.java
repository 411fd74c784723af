package dev.stemma.parser.internal.io;

import dev.stemma.parser.Sentence;
import dev.stemma.parser.Word;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Keeps what a parse inherits from its input from passing for the model's work. */
public final class Provenance {
  private static final String KEY = "copied_columns";
  private static final Set<Column> ANNOTATION = EnumSet.range(Column.LEMMA, Column.DEPS);

  private Provenance() {}

  /**
   * Readies a sentence for a model that predicts these columns: a comment names the filled ones
   * that will stay, and the probabilities of arcs that will be replaced go.
   */
  public static Sentence before(Sentence input, Set<Column> predicted) {
    List<Word> words = input.words();
    if (predicted.contains(Column.HEAD)) {
      words = words.stream().map(w -> w.withoutMisc("HeadProb").withoutMisc("LabelProb")).toList();
    }
    String copied =
        ANNOTATION.stream()
            .filter(column -> !predicted.contains(column))
            .filter(
                column -> input.words().stream().anyMatch(w -> !column.of(w).equals(Row.ABSENT)))
            .map(Column::name)
            .collect(Collectors.joining(" "));
    List<String> comments = new ArrayList<>(input.comments());
    comments.removeIf(comment -> comment.startsWith("# " + KEY + " ="));
    if (!copied.isEmpty()) {
      comments.add("# " + KEY + " = " + copied);
    }
    return new Sentence(comments, words, input.multiwordTokens(), input.emptyNodes());
  }

  /** The columns that the comment of any of these sentences names. */
  public static Set<Column> copied(List<Sentence> parsed) {
    Set<String> names =
        parsed.stream()
            .flatMap(sentence -> sentence.comment(KEY).stream())
            .flatMap(value -> Stream.of(value.split(" ", -1)))
            .collect(Collectors.toSet());
    return ANNOTATION.stream().filter(c -> names.contains(c.name())).collect(Collectors.toSet());
  }
}
