package dev.stemma.parser.internal.io;

import dev.stemma.parser.Rejected;
import java.util.Objects;

/**
 * Passes a refused line of tokens through as CoNLL-U words with no annotation, a part at a time,
 * since neither the line nor even one word need fit in memory.
 */
final class RefusedTokens {
  private static final String AFTER_FORM = "\t_".repeat(8) + "\n";

  private final LineReader lines;
  private final String message;
  private final String comments;
  private Line line;
  private int position;
  private long words;
  private boolean insideWord;
  private boolean started;
  private boolean finished;

  RefusedTokens(LineReader lines, Line line, String problem) {
    this.lines = lines;
    this.line = line;
    this.message = lines.message(line.number(), problem);
    this.comments = line.complete() ? "# text = " + TokensReader.text(line) + "\n" : "";
  }

  boolean hasNext() {
    return !finished;
  }

  Item next() {
    boolean continuation = started;
    started = true;
    StringBuilder text = new StringBuilder(continuation ? "" : comments);
    while (!finished && text.length() < Limits.REFUSED_PART_CHARS) {
      if (position < line.text().length()) {
        copyRun(text);
      } else if (line.complete()) {
        endWord(text);
        text.append('\n');
        finished = true;
      } else {
        line = Objects.requireNonNull(lines.next());
        position = 0;
      }
    }
    return new Item.Found(
        new Rejected(message, text.toString(), continuation),
        new Place(lines.name(), line.number()));
  }

  /** Takes the next run of white space, or of other characters. */
  private void copyRun(StringBuilder text) {
    int end = WhiteSpace.find(line.text(), position);
    if (end == position) {
      endWord(text);
      position = WhiteSpace.skip(line.text(), position);
      return;
    }
    if (!insideWord) {
      text.append(++words).append('\t');
      insideWord = true;
    }
    text.append(line.text(), position, end);
    position = end;
  }

  private void endWord(StringBuilder text) {
    if (insideWord) {
      text.append(AFTER_FORM);
      insideWord = false;
    }
  }
}
