package dev.stemma.parser.internal.io;

/** Where a sentence stands in its input, for messages. */
public final class Place {
  private final String file;
  private final long line;
  private final int[] wordOffsets;

  /** Word {@code id} is {@code wordOffsets[id - 1]} lines below the sentence's first line. */
  Place(String file, long line, int... wordOffsets) {
    this.file = file;
    this.line = line;
    this.wordOffsets = wordOffsets;
  }

  public String file() {
    return file;
  }

  /** Returns the sentence's first line, counted from 1. */
  public long line() {
    return line;
  }

  /** Returns {@code file:line} for one word. */
  public String ofWord(int id) {
    return file + ":" + (line + wordOffsets[id - 1]);
  }

  /** Returns {@code file:line} for the sentence. */
  @Override
  public String toString() {
    return file + ":" + line;
  }
}
