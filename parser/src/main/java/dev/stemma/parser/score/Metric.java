package dev.stemma.parser.score;

import dev.stemma.parser.Task;
import dev.stemma.parser.internal.io.Column;
import java.util.List;
import java.util.Set;

/** What can be scored, in the order of the official table. */
public enum Metric {
  /** Tokens with the same characters. */
  TOKENS("Tokens"),
  /** Sentences with the same characters. */
  SENTENCES("Sentences"),
  /** Words that align. */
  WORDS("Words"),
  /** The universal part of speech. */
  UPOS("UPOS"),
  /** The language-specific part of speech. */
  XPOS("XPOS"),
  /** The universal features, in any order. */
  UFEATS("UFeats"),
  /** UPOS, XPOS and the universal features together. */
  ALL_TAGS("AllTags"),
  /** Any lemma is right where the gold one is {@code _}. */
  LEMMAS("Lemmas"),
  /** The head. */
  UAS("UAS"),
  /** The head and the label. */
  LAS("LAS"),
  /** LAS over content words. */
  CLAS("CLAS"),
  /** CLAS with the UPOS and features of the word and of its function words. */
  MLAS("MLAS"),
  /** CLAS with the lemma. */
  BLEX("BLEX"),
  /** Arcs of the enhanced graph, with their whole labels. */
  ELAS("ELAS"),
  /** ELAS without label subtypes. */
  EULAS("EULAS");

  private final String officialName;

  Metric(String officialName) {
    this.officialName = officialName;
  }

  /** The usual ones for a task, the most telling first. */
  public static List<Metric> of(Task task) {
    return switch (task) {
      case GRAPH -> List.of(ELAS, EULAS);
      case TREE -> List.of(LAS, UAS);
      case TAGS -> List.of(ALL_TAGS, UPOS, LEMMAS);
      case SEGMENT -> List.of(WORDS, TOKENS, SENTENCES);
    };
  }

  /** The columns whose values it compares. */
  Set<Column> columns() {
    return switch (this) {
      case TOKENS, SENTENCES, WORDS -> Set.of();
      case UPOS -> Set.of(Column.UPOS);
      case XPOS -> Set.of(Column.XPOS);
      case UFEATS -> Set.of(Column.FEATS);
      case ALL_TAGS -> Set.of(Column.UPOS, Column.XPOS, Column.FEATS);
      case LEMMAS -> Set.of(Column.LEMMA);
      case UAS -> Set.of(Column.HEAD);
      case LAS, CLAS -> Set.of(Column.HEAD, Column.DEPREL);
      case MLAS -> Set.of(Column.HEAD, Column.DEPREL, Column.UPOS, Column.FEATS);
      case BLEX -> Set.of(Column.HEAD, Column.DEPREL, Column.LEMMA);
      case ELAS, EULAS -> Set.of(Column.DEPS);
    };
  }

  /** Returns its name in the official table. */
  public String officialName() {
    return officialName;
  }
}
