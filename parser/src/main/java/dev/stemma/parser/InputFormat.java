package dev.stemma.parser;

/** How the lines of an input make sentences. */
public enum InputFormat {
  /** CoNLL-U or a table if the name or the first lines say so; else text. */
  AUTO,
  /** CoNLL-U, CoNLL-U Plus or CoNLL-X. */
  CONLLU,
  /** Raw text, with blank lines between paragraphs. */
  TEXT,
  /** Raw text with one sentence a line. */
  LINES,
  /** One sentence a line, with white space between its words. */
  TOKENS,
  /** CSV, TSV or JSONL, in which each row is a document of raw text. */
  TABLE
}
