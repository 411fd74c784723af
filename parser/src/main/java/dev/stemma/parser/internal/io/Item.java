package dev.stemma.parser.internal.io;

import dev.stemma.parser.DocumentHeader;
import dev.stemma.parser.Entry;
import dev.stemma.parser.Sentence;
import dev.stemma.tensor.InvalidInputException;

/** What a reader finds next. */
public sealed interface Item {
  /** A sentence, good or bad, whose words the input itself parts. */
  record Found(Entry entry, Place place) implements Item {
    /** Throws {@link InvalidInputException} for a bad one. */
    public Sentence sentence() {
      return entry.sentence();
    }
  }

  /** The start of a row of a table, whose text follows from this offset. */
  record Document(DocumentHeader header, long offset) implements Item {}

  /** A stretch of raw text, at this offset in the input. */
  record Text(String text, long offset, boolean endsParagraph) implements Item {}
}
