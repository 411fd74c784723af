package dev.stemma.transformer.task;

/**
 * Whole words that a {@link TokenClassifier} found, in UTF-16 units with the end excluded.
 *
 * @param label such as {@code PER}, with no {@code B-} or {@code I-}
 * @param text what stands from {@code start} to {@code end}
 * @param probability the mean of its words' tags' probabilities
 */
public record Entity(String label, String text, int start, int end, double probability) {}
