package dev.stemma.parser.internal.score;

import dev.stemma.parser.Task;
import java.util.List;

/** What can be scored, in the order of the official table. */
public enum Metric {
  /** Tokens with the same characters. */
  TOKENS("Tokens"),
  /** Sentences with the same characters. */
  SENTENCES("Sentences"),
  /** Words that align. */
  WORDS("Words"),
  UPOS("UPOS"),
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

  public String officialName() {
    return officialName;
  }
}
