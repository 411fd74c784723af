package dev.stemma.parser;

/** How the lines of an input make sentences. */
public enum InputFormat {
  /**
   * CoNLL-U if the name says so or the first line that is not a comment is like a word line; else
   * text.
   */
  AUTO,
  /** CoNLL-U, CoNLL-U Plus or CoNLL-X. */
  CONLLU,
  /** Raw text, with blank lines between paragraphs. */
  TEXT,
  /** Raw text with one sentence a line. */
  LINES,
  /** One sentence a line, with white space between its words. */
  TOKENS
}
