package dev.stemma.parser.internal.io;

import dev.stemma.parser.Sentence;

/** Writes sentences in one format. The caller closes the stream. */
public interface SentenceWriter {
  void write(Sentence sentence);

  /** Passes a refused sentence, or the next part of one, through with its reason. */
  void write(Entry.Refused refused);

  void flush();

  /** Ends the output, after the last sentence. */
  default void finish() {
    flush();
  }
}
