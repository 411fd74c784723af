package dev.stemma.transformer.task;

import dev.stemma.tensor.InvalidInputException;
import java.util.List;

/** An example for a {@link TokenClassifier}: a tag for each word, such as {@code B-PER}. */
public record TaggedWords(List<String> words, List<String> tags) {
  /** Copies the lists, and refuses them if their lengths differ. */
  public TaggedWords {
    words = List.copyOf(words);
    tags = List.copyOf(tags);
    if (words.size() != tags.size()) {
      throw new InvalidInputException(
          "%d words have %d tags. Give each word one.".formatted(words.size(), tags.size()));
    }
  }
}
