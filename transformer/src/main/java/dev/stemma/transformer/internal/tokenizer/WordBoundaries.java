package dev.stemma.transformer.internal.tokenizer;

/**
 * BERT's words, for the pieces of any tokenizer: white space parts them, and a punctuation mark or
 * an ideograph stands alone.
 */
public final class WordBoundaries {
  private WordBoundaries() {}

  /** Where a span starts without its white space: at its end, if it has nothing else. */
  public static int skipSpace(String text, int start, int end) {
    int first = start;
    while (first < end && CharClass.isWhitespace(text.charAt(first))) {
      first++;
    }
    return first;
  }

  /** Whether a piece that starts at {@code start} is in another word than the one before it. */
  public static boolean isBetween(String text, int previousEnd, int start) {
    return start >= previousEnd // Pieces of one character share its span.
        && (standsAlone(text.codePointBefore(previousEnd))
            || standsAlone(text.codePointAt(start))
            || text.substring(previousEnd - 1, start).chars().anyMatch(CharClass::isWhitespace));
  }

  private static boolean standsAlone(int c) {
    return CharClass.PUNCTUATION.contains(c) || CharClass.IDEOGRAPH.contains(c);
  }
}
