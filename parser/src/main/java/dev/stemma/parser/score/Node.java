package dev.stemma.parser.score;

import dev.stemma.parser.Word;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/**
 * A word as the scorer sees it. Words are named by their index in the whole document.
 *
 * @param form what alignment compares
 * @param token the characters of its token, which all words of a multiword token share
 */
record Node(Word word, String form, Document.Span token, boolean inMultiwordToken, Home home) {
  /** The word's sentence: its position, the index of its first word, and its words. */
  record Home(int sentence, int firstWord, List<Word> words) {}

  /** An arc of the enhanced graph into this word. */
  record Arc(int head, String label) {}

  static final int ROOT = -1;

  /** The index of a word that is not there, which matches nothing. */
  static final int NOWHERE = -2;

  private static final Pattern PUNCTUATION = Pattern.compile("\\p{P}+");
  private static final Pattern ARC_FROM_WORD = Pattern.compile("[0-9]{1,9}:");

  int index() {
    return indexOf(word.id());
  }

  int head() {
    return indexOf(word.head());
  }

  boolean isPunctuation() {
    return PUNCTUATION.matcher(form).matches();
  }

  /** Returns the dependents with labels such as {@code case} and {@code aux}, in order. */
  List<Word> functionWords() {
    return home.words().stream()
        .filter(other -> other.head() == word.id() && Universal.isFunction(other.relation()))
        .toList();
  }

  /** Leaves out arcs from empty nodes, as the official scorer does, and CoNLL-X's PHEAD. */
  List<Arc> enhancedArcs() {
    List<Arc> arcs = new ArrayList<>();
    for (String arc : word.dependencies().split("\\|", -1)) {
      if (ARC_FROM_WORD.matcher(arc).lookingAt()) {
        int colon = arc.indexOf(':');
        arcs.add(new Arc(indexOf(Integer.parseInt(arc, 0, colon, 10)), arc.substring(colon + 1)));
      }
    }
    return arcs;
  }

  /** Returns the index of the word with this id in the same sentence. */
  int indexOf(int id) {
    if (id == 0) {
      return ROOT;
    }
    return id < 0 || id > home.words().size() ? NOWHERE : home.firstWord() + id - 1;
  }
}
