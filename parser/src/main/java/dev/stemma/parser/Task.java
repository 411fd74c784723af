package dev.stemma.parser;

/** What a model can learn, and then predict. */
public enum Task {
  /** The basic tree: HEAD and DEPREL. */
  TREE,
  /** The enhanced graph: DEPS and empty nodes. Its labels need tags, so it brings them with it. */
  GRAPH,
  /** LEMMA, UPOS, XPOS and FEATS. */
  TAGS,
  /** Sentences, tokens and the words of multiword tokens, from raw text. */
  SEGMENT
}
