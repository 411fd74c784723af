package dev.stemma.parser.internal.tags;

import dev.stemma.parser.Sentence;
import dev.stemma.parser.Word;
import java.util.List;

/** A column whose values are taken whole, as classes. */
public enum TagColumn {
  UPOS,
  XPOS,
  FEATURES;

  private static final String ABSENT = "_";

  public String of(Word word) {
    return switch (this) {
      case UPOS -> word.upos();
      case XPOS -> word.xpos();
      case FEATURES -> word.features();
    };
  }

  /**
   * The words that teach this column. Having no features is a value too, but only in a sentence
   * where some word has them: otherwise the treebank may just lack the layer.
   */
  public List<Word> annotated(Sentence sentence) {
    List<Word> filled = sentence.words().stream().filter(word -> !of(word).equals(ABSENT)).toList();
    return this == UPOS || filled.isEmpty() ? filled : sentence.words();
  }

  public static List<Word> withLemmas(Sentence sentence) {
    return sentence.words().stream().filter(word -> !word.lemma().equals(ABSENT)).toList();
  }
}
