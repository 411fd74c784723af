package dev.stemma.parser.internal.io;

import dev.stemma.parser.Word;

/** The columns of CoNLL-U, in the order of a line. */
public enum Column {
  ID,
  FORM,
  LEMMA,
  UPOS,
  XPOS,
  FEATS,
  HEAD,
  DEPREL,
  DEPS,
  MISC;

  /** As it is written. */
  public String of(Word word) {
    return switch (this) {
      case ID -> Integer.toString(word.id());
      case FORM -> word.form();
      case LEMMA -> word.lemma();
      case UPOS -> word.upos();
      case XPOS -> word.xpos();
      case FEATS -> word.features();
      case HEAD -> word.head() == Word.NO_HEAD ? Row.ABSENT : Integer.toString(word.head());
      case DEPREL -> word.relation();
      case DEPS -> word.dependencies();
      case MISC -> word.misc();
    };
  }

  boolean allowsSpaces() {
    return this == FORM || this == LEMMA || this == MISC;
  }
}
