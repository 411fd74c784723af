package dev.stemma.parser.internal.io;

/** The sizes above which a sentence is refused, which keep time and memory bounded. */
public final class Limits {
  /** Scoring arcs takes the square of a sentence's length, and Eisner's algorithm the cube. */
  public static final int SENTENCE_WORDS = 2_000;

  /** Counted in UTF-8, without the line break. */
  static final int LINE_BYTES = 16 << 20;

  /** Comments and empty nodes count too. */
  static final int SENTENCE_LINES = 100_000;

  static final int SENTENCE_CHARS = 64 << 20;

  /** Of one row of a table, which may also have {@link #SENTENCE_CHARS}. */
  static final int ROW_LINES = 1_000_000;

  /** The size at which a part of a refused sentence is handed over. */
  static final int REFUSED_PART_CHARS = 1 << 20;

  public static final String TOO_MANY_WORDS =
      "the sentence is over the limit of 2,000 words. Split it into shorter sentences.";
  static final String LINE_TOO_LONG =
      "the line is over the limit of 16 MiB. Split it or shorten it.";
  static final String SENTENCE_TOO_LARGE =
      "the sentence is over the limit of 100,000 lines or 64 Mi characters. Split it or shorten its comments.";

  private Limits() {}
}
