package dev.stemma.transformer.task;

import dev.stemma.tensor.InvalidInputException;

/**
 * An example for a {@link QuestionAnswerer}. Its answer is {@code context.substring(start, end)},
 * which is empty if the context holds none.
 */
public record AnsweredQuestion(String question, String context, int start, int end) {
  /** Refuses an answer that is not inside the context. */
  public AnsweredQuestion {
    if (start < 0 || end < start || end > context.length()) {
      throw new InvalidInputException(
          "An answer cannot run from %d to %d in a context of %d characters."
              .formatted(start, end, context.length()));
    }
  }

  String answer() {
    return context.substring(start, end).strip();
  }
}
