package dev.stemma.parser.search;

import dev.stemma.parser.Sentence;
import dev.stemma.parser.Word;
import dev.stemma.parser.internal.graph.Edge;
import java.util.ArrayDeque;
import java.util.BitSet;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.function.Predicate;

/**
 * A word with its modifiers. Only the labels and tags of Universal Dependencies decide, so the
 * rules are the same in every language.
 *
 * @param head the word
 * @param words all of them, in order
 * @param text those words as they are written
 */
public record Phrase(Word head, List<Word> words, String text) {
  private static final Set<String> NOMINAL = Set.of("NOUN", "PROPN", "PRON");

  /** What a bare noun phrase is made of. */
  private static final Set<String> CORE =
      Set.of("det", "amod", "nummod", "clf", "compound", "flat", "fixed", "goeswith");

  /** Copies the list. */
  public Phrase {
    words = List.copyOf(words);
  }

  /**
   * Returns a word with its determiners, adjectives, numbers, the rest of its name and its nominal
   * modifiers, as in <i>the old mayor of Rome</i>. Its preposition, conjuncts and clauses stay out.
   */
  public static Phrase of(Sentence sentence, Word head) {
    return of(Nodes.tree(sentence), head.id(), false);
  }

  /**
   * Returns the bare noun phrases, as spaCy's {@code noun_chunks} does: <i>the old mayor</i> and
   * <i>Rome</i>. A possessor belongs to the phrase of its noun.
   */
  public static List<Phrase> nounPhrases(Sentence sentence) {
    Nodes tree = Nodes.tree(sentence);
    return sentence.words().stream()
        .filter(word -> NOMINAL.contains(word.upos()) && !isCore(word.relation()))
        .map(word -> of(tree, word.id(), arc -> isCore(arc.label())))
        .toList();
  }

  /** A predicate keeps its preposition, as in <i>is in Rome</i>. */
  static Phrase of(Nodes tree, int head, boolean withCase) {
    String tag = tree.word(head).upos();
    boolean isGraded = tag.equals("ADJ") || tag.equals("ADV") || tag.equals("NUM");
    return of(
        tree,
        head,
        arc ->
            isCore(arc.label())
                || arc.is("nmod")
                || (withCase && arc.is("case"))
                || (isGraded
                    && arc.is("advmod")
                    && Math.abs(arc.dependent() - head) == 1
                    && !Negation.isNegative(tree.word(arc.dependent()))));
  }

  private static Phrase of(Nodes tree, int head, Predicate<Edge> isTaken) {
    BitSet taken = new BitSet();
    taken.set(head);
    Queue<Edge> open = new ArrayDeque<>(tree.down(head).stream().filter(isTaken).toList());
    while (!open.isEmpty()) {
      int node = open.remove().dependent();
      if (!taken.get(node)) {
        taken.set(node);
        tree.down(node).stream().filter(arc -> !isAside(arc)).forEach(open::add);
      }
    }
    // Punctuation belongs to a phrase only between its words.
    for (int node = taken.nextSetBit(0); node < taken.length(); node++) {
      if (tree.word(node).relation().equals("punct")
          && taken.get(node - 1)
          && onlyPunctuation(tree, node, taken.nextSetBit(node))) {
        taken.set(node);
      }
    }
    List<Word> words = taken.stream().mapToObj(tree::word).toList();
    return new Phrase(tree.word(head), words, tree.sentence.text(words));
  }

  private static boolean onlyPunctuation(Nodes tree, int from, int to) {
    return tree.sentence.words().subList(from - 1, to - 1).stream()
        .allMatch(word -> word.relation().equals("punct"));
  }

  private static boolean isAside(Edge arc) {
    return arc.is("punct") || arc.is("acl") || arc.is("parataxis") || arc.is("appos");
  }

  private static boolean isCore(String label) {
    return CORE.contains(label.split(":", 2)[0]) || label.equals("nmod:poss");
  }
}
