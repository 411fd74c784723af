package dev.stemma.transformer.task;

/**
 * An example for a {@link TextClassifier}.
 *
 * @param second the other text of a pair, or empty
 */
public record LabeledText(String text, String second, String label) {
  /** A single text. */
  public LabeledText(String text, String label) {
    this(text, "", label);
  }
}
