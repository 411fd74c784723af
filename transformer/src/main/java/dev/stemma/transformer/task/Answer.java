package dev.stemma.transformer.task;

/**
 * Whole words of a context that a {@link QuestionAnswerer} chose, in UTF-16 units with the end
 * excluded.
 *
 * @param text what stands from {@code start} to {@code end}
 */
public record Answer(String text, int start, int end, double probability) {}
