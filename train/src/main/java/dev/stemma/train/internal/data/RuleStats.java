package dev.stemma.train.internal.data;

import dev.stemma.parser.Sentence;
import dev.stemma.parser.Word;
import dev.stemma.parser.internal.ud.Draft;
import dev.stemma.parser.internal.ud.UdRule;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Finds which of UD's rules a corpus keeps. One in another standard keeps none. */
final class RuleStats {
  private static final double MOST_OTHER_LABELS = 0.02;

  /** The share of sentences that may break a rule by mistake. */
  private static final double MOST_SLIPS = 0.005;

  /** Of so many sentences, one may too. */
  private static final int FEW_SENTENCES = 20;

  private final Counter<UdRule> broken = new Counter<>();
  private long sentences;
  private long words;
  private long otherLabels;

  void add(Sentence sentence) {
    List<Word> all = sentence.words();
    if (all.stream().anyMatch(word -> word.head() == Word.NO_HEAD)) {
      return;
    }
    sentences++;
    words += all.size();
    otherLabels += all.stream().filter(word -> !UdRule.isUniversal(word.relation())).count();
    Draft tree = Draft.of(sentence);
    for (UdRule rule : UdRule.values()) {
      if (IntStream.rangeClosed(1, all.size()).anyMatch(word -> rule.isBrokenAt(tree, word))) {
        broken.add(rule);
      }
    }
  }

  void addAll(RuleStats other) {
    broken.addAll(other.broken);
    sentences += other.sentences;
    words += other.words;
    otherLabels += other.otherLabels;
  }

  List<UdRule> kept() {
    if (sentences == 0 || otherLabels > MOST_OTHER_LABELS * words) {
      return List.of();
    }
    double slips = MOST_SLIPS * sentences + (sentences < FEW_SENTENCES ? 0 : 1);
    return Stream.of(UdRule.values()).filter(rule -> broken.count(rule) <= slips).toList();
  }
}
