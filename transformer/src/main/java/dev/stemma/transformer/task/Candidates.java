package dev.stemma.transformer.task;

import dev.stemma.tensor.InvalidInputException;
import java.util.List;
import java.util.Set;

/**
 * What a {@link ZeroShotClassifier} chooses among.
 *
 * @param template a sentence in which a label takes the place of <code>{}</code>
 * @param multiLabel whether each label is judged alone, so that several or none may hold
 */
public record Candidates(List<String> labels, String template, boolean multiLabel) {
  /** Refuses no labels, a repeated one, and a template with no place for them. */
  public Candidates {
    labels = List.copyOf(labels);
    if (labels.isEmpty() || Set.copyOf(labels).size() < labels.size()) {
      throw new InvalidInputException("Name each label once, and at least one.");
    }
    if (!template.contains("{}")) {
      throw new InvalidInputException(
          "The template '%s' has no place for a label. Write one as {}.".formatted(template));
    }
  }

  /** Labels of which one holds, in transformers' template: <code>This example is {}.</code> */
  public static Candidates of(List<String> labels) {
    return new Candidates(labels, "This example is {}.", false);
  }

  /** With another template, such as one in the texts' language. */
  public Candidates withTemplate(String other) {
    return new Candidates(labels, other, multiLabel);
  }

  /** With each label judged alone, or not. */
  public Candidates withMultiLabel(boolean alone) {
    return new Candidates(labels, template, alone);
  }
}
