package dev.stemma.train.internal.data;

import dev.stemma.parser.Sentence;
import dev.stemma.parser.internal.tags.LemmaRule;
import dev.stemma.parser.internal.tags.TagColumn;
import dev.stemma.parser.internal.tags.Tags;
import dev.stemma.parser.internal.tags.Tagsets;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** The tags and lemma rules of a corpus. */
final class TagStats {
  /** Rarer ones would cost time and never be chosen. */
  private static final int MOST_CLASSES = 5_000;

  private final List<Counter<String>> columns =
      Stream.of(TagColumn.values()).map(_ -> new Counter<String>()).toList();
  private final Counter<LemmaRule> lemmas = new Counter<>();
  private final Counter<Tags> combinations = new Counter<>();

  static boolean isIn(Sentence sentence) {
    return !TagColumn.withLemmas(sentence).isEmpty()
        || Stream.of(TagColumn.values()).anyMatch(column -> !column.annotated(sentence).isEmpty());
  }

  void add(Sentence sentence) {
    TagColumn.UPOS.annotated(sentence).forEach(word -> combinations.add(Tags.of(word)));
    for (TagColumn column : TagColumn.values()) {
      column.annotated(sentence).forEach(word -> tally(column).add(column.of(word)));
    }
    TagColumn.withLemmas(sentence)
        .forEach(word -> lemmas.add(LemmaRule.of(word.form(), word.lemma())));
  }

  void addAll(TagStats other) {
    Stream.of(TagColumn.values()).forEach(column -> tally(column).addAll(other.tally(column)));
    lemmas.addAll(other.lemmas);
    combinations.addAll(other.combinations);
  }

  Tagsets tagsets() {
    Set<LemmaRule> rules = new LinkedHashSet<>(lemmas.commonest(MOST_CLASSES));
    if (!rules.isEmpty()) {
      rules.add(LemmaRule.SAME);
    }
    return new Tagsets(
        tally(TagColumn.UPOS).commonest(MOST_CLASSES),
        tally(TagColumn.XPOS).commonest(MOST_CLASSES),
        tally(TagColumn.FEATURES).commonest(MOST_CLASSES),
        List.copyOf(rules),
        List.copyOf(combinations.things()));
  }

  private Counter<String> tally(TagColumn column) {
    return columns.get(List.of(TagColumn.values()).indexOf(column));
  }
}
