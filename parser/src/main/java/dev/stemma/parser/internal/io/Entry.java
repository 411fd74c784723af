package dev.stemma.parser.internal.io;

import dev.stemma.parser.Sentence;
import dev.stemma.tensor.InvalidInputException;

/** What a reader makes of one sentence of its input. */
public sealed interface Entry {
  /** Throws {@link InvalidInputException} for a refused one. */
  Sentence sentence();

  /** A well-formed sentence. */
  record Accepted(Sentence sentence, Place place) implements Entry {}

  /**
   * A sentence that is malformed or over a limit. It may be of any size, so it comes in parts of
   * bounded size, one entry each and usually just one. Writing them in order passes it through.
   *
   * @param message the file, the line, the cause and the remedy
   * @param text this part as it is to be written; the first starts with an error comment
   * @param continuation whether an earlier entry began this sentence; count only those that do not
   */
  record Refused(String message, String text, boolean continuation) implements Entry {
    @Override
    public Sentence sentence() {
      throw toException();
    }

    public InvalidInputException toException() {
      return new InvalidInputException(message);
    }
  }
}
