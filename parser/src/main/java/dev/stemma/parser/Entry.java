package dev.stemma.parser;

import dev.stemma.tensor.InvalidInputException;

/** What stands in one sentence's place in an input: the sentence, or else its rejected lines. */
public sealed interface Entry permits Sentence, Rejected {
  /**
   * Returns the sentence.
   *
   * @throws InvalidInputException if it was rejected
   */
  Sentence sentence();

  /** Returns its lines of CoNLL-U, with the blank line that ends them. */
  String toConllu();
}
