package dev.stemma.parser;

import dev.stemma.tensor.InvalidInputException;

/**
 * A sentence that is malformed or over a limit. It may be of any size, so it comes in parts of
 * bounded size, usually just one. Writing them in order passes it through.
 *
 * @param message the file, the line, the cause and the remedy
 * @param lines this part of the input, as CoNLL-U as far as it goes
 * @param continuation whether an earlier part began this sentence
 */
public record Rejected(String message, String lines, boolean continuation) implements Entry {
  @Override
  public Sentence sentence() {
    throw new InvalidInputException(message);
  }

  /** The first part starts with the comment {@code # error = message}. */
  @Override
  public String toConllu() {
    return continuation ? lines : "# error = " + message.replaceAll("\\R", " ") + "\n" + lines;
  }
}
