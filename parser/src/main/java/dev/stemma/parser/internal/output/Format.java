package dev.stemma.parser.internal.output;

import dev.stemma.parser.Entry;
import dev.stemma.parser.Rejected;
import dev.stemma.parser.Sentence;

/** Turns the entries of one output into text. */
public interface Format {
  void write(Sentence sentence);

  void write(Rejected rejected);

  /** As {@link dev.stemma.parser.SentenceWriter#prepare}. */
  default Runnable prepare(Sentence sentence) {
    return () -> write(sentence);
  }

  /** Hands on what it holds back, if it can. */
  default void flush() {}

  /** After the last entry. */
  default void end() {}

  default void write(Entry entry) {
    switch (entry) {
      case Sentence sentence -> write(sentence);
      case Rejected rejected -> write(rejected);
    }
  }
}
