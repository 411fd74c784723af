package dev.stemma.parser.internal.io;

import org.jspecify.annotations.Nullable;

/**
 * A line without its line break, or one part of a line that is over the limit.
 *
 * @param number counted from 1
 * @param offset the UTF-16 units before it in the input, not counting a first byte order mark
 * @param text with each byte that could not be decoded spelt {@code \xNN}
 * @param fault why the line must be refused, or null
 * @param marked whether a byte order mark stood before it, as at the start of a joined file
 * @param complete false if the next {@code Line} goes on with this one
 */
record Line(
    long number,
    long offset,
    String text,
    @Nullable String fault,
    boolean marked,
    boolean complete) {
  boolean isBlank() {
    return fault == null && WhiteSpace.skip(text, 0) == text.length();
  }

  boolean isComment() {
    return text.startsWith("#");
  }
}
