package dev.stemma.train.internal.data;

import dev.stemma.parser.Sentence;
import dev.stemma.parser.Word;
import dev.stemma.parser.internal.tags.LemmaRule;
import dev.stemma.parser.internal.tags.TagColumn;
import dev.stemma.parser.internal.tags.Tags;
import dev.stemma.parser.internal.tags.Tagsets;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** The tags and lemma rules of a corpus. */
final class TagStats {
  /** Rarer ones would cost time and never be chosen. */
  private static final int MOST_CLASSES = 5_000;

  /** A rule of one form is left to the lexicon, unless it is common. It could only invent words. */
  private static final int FEWEST_USES_OF_ONE_FORM = 10;

  private final List<Counter<String>> columns =
      Stream.of(TagColumn.values()).map(_ -> new Counter<String>()).toList();
  private final Counter<LemmaRule> lemmas = new Counter<>();

  /** The one form of each rule, in lower case, or an empty string once it has several. */
  private final Map<LemmaRule, String> forms = new HashMap<>();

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
    for (Word word : TagColumn.withLemmas(sentence)) {
      LemmaRule rule = LemmaRule.of(word.form(), word.lemma());
      lemmas.add(rule);
      addForm(rule, word.form().toLowerCase(Locale.ROOT));
    }
  }

  void addAll(TagStats other) {
    Stream.of(TagColumn.values()).forEach(column -> tally(column).addAll(other.tally(column)));
    lemmas.addAll(other.lemmas);
    other.forms.forEach(this::addForm);
    combinations.addAll(other.combinations);
  }

  Tagsets tagsets() {
    Set<LemmaRule> rules = new LinkedHashSet<>(lemmas.commonest(MOST_CLASSES));
    rules.removeIf(
        rule -> lemmas.count(rule) < FEWEST_USES_OF_ONE_FORM && !"".equals(forms.get(rule)));
    if (!lemmas.isEmpty()) {
      rules.add(LemmaRule.SAME);
    }
    return new Tagsets(
        tally(TagColumn.UPOS).commonest(MOST_CLASSES),
        tally(TagColumn.XPOS).commonest(MOST_CLASSES),
        tally(TagColumn.FEATURES).commonest(MOST_CLASSES),
        List.copyOf(rules),
        List.copyOf(combinations.things()));
  }

  private void addForm(LemmaRule rule, String form) {
    forms.merge(rule, form, (one, other) -> one.equals(other) ? one : "");
  }

  private Counter<String> tally(TagColumn column) {
    return columns.get(List.of(TagColumn.values()).indexOf(column));
  }
}
