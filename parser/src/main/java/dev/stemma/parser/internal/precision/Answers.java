package dev.stemma.parser.internal.precision;

import dev.stemma.parser.MultiwordToken;
import dev.stemma.parser.Sentence;
import dev.stemma.parser.Word;
import dev.stemma.parser.internal.segment.Segmenter;
import dev.stemma.parser.internal.segment.TextSplitter;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.IntPredicate;
import java.util.stream.Gatherers;
import java.util.stream.IntStream;

/** Which of a sample's answers a network gets right: for each kind of answer, a bit for each. */
record Answers(List<BitSet> right) {
  private static final int SENTENCES_PER_PARAGRAPH = 4;

  /** The arc, the enhanced arcs and the tags of each word. */
  private static final List<Function<Word, Object>> KINDS =
      List.of(
          word -> List.of(word.head(), word.relation()),
          Word::dependencies,
          word -> List.of(word.lemma(), word.upos(), word.xpos(), word.features()));

  /** A surface token, which begins after so many characters other than spaces. */
  private record Token(int start, String form, List<String> words) {}

  static Answers ofParses(List<Sentence> gold, List<Sentence> parsed) {
    List<Word> wanted = gold.stream().flatMap(sentence -> sentence.words().stream()).toList();
    List<Word> found = parsed.stream().flatMap(sentence -> sentence.words().stream()).toList();
    return new Answers(
        KINDS.stream()
            .map(kind -> bits(wanted.size(), i -> isRight(kind, wanted.get(i), found.get(i))))
            .toList());
  }

  /** Where the sample has no annotation, no answer is right. */
  private static boolean isRight(Function<Word, Object> kind, Word gold, Word found) {
    Object wanted = kind.apply(gold);
    return wanted.equals(kind.apply(found)) && !wanted.equals(kind.apply(Word.of(1, "_")));
  }

  /** The tokens and the first tokens of sentences, in the text of those sentences that have one. */
  static Answers ofSegmenter(List<Sentence> sample, Segmenter segmenter) {
    List<Sentence> gold = sample.stream().filter(s -> s.comment("text").isPresent()).toList();
    List<Sentence> found =
        TextSplitter.split(
            segmenter,
            gold.stream()
                .map(Sentence::text)
                .gather(Gatherers.windowFixed(SENTENCES_PER_PARAGRAPH))
                .map(texts -> String.join(" ", texts)));
    List<List<Token>> wanted = tokens(gold);
    List<List<Token>> made = tokens(found);
    return new Answers(
        List.of(
            among(
                wanted.stream().flatMap(List::stream).toList(),
                made.stream().flatMap(List::stream).toList()),
            among(
                wanted.stream().map(List::getFirst).toList(),
                made.stream().map(List::getFirst).toList())));
  }

  boolean isAnyRight() {
    return right.stream().anyMatch(bits -> !bits.isEmpty());
  }

  /** The answers that are right here and wrong in the other. */
  int countNotIn(Answers other) {
    return IntStream.range(0, right.size()).map(kind -> countNotIn(other, kind)).sum();
  }

  /**
   * McNemar's test. If the change were harmless, an answer that turns would turn either way as
   * often, and the net loss would have the root of their number as its standard deviation.
   */
  boolean isWorseThan(Answers other) {
    for (int kind = 0; kind < right.size(); kind++) {
      int lost = other.countNotIn(this, kind);
      int gained = countNotIn(other, kind);
      if (lost - gained > 2 * Math.sqrt(lost + gained)) {
        return true;
      }
    }
    return false;
  }

  private int countNotIn(Answers other, int kind) {
    return (int) right.get(kind).stream().filter(i -> !other.right.get(kind).get(i)).count();
  }

  private static BitSet among(List<Token> wanted, List<Token> found) {
    Set<Token> all = new HashSet<>(found);
    return bits(wanted.size(), i -> all.contains(wanted.get(i)));
  }

  private static BitSet bits(int count, IntPredicate isSet) {
    return IntStream.range(0, count).filter(isSet).collect(BitSet::new, BitSet::set, BitSet::or);
  }

  private static List<List<Token>> tokens(List<Sentence> sentences) {
    List<List<Token>> all = new ArrayList<>();
    int start = 0;
    for (Sentence sentence : sentences) {
      List<String> forms = sentence.forms();
      Map<Integer, MultiwordToken> multiword = new HashMap<>();
      sentence.multiwordTokens().forEach(token -> multiword.put(token.first(), token));
      List<Token> tokens = new ArrayList<>();
      for (int id = 1; id <= forms.size(); ) {
        MultiwordToken token = multiword.get(id);
        String form = token == null ? forms.get(id - 1) : token.form();
        int last = token == null ? id : token.last();
        tokens.add(new Token(start, form, forms.subList(id - 1, last)));
        start += (int) form.chars().filter(c -> !Character.isSpaceChar(c)).count();
        id = last + 1;
      }
      all.add(tokens);
    }
    return all;
  }
}
