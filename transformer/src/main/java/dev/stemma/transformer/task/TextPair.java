package dev.stemma.transformer.task;

/** Two texts that belong together, such as a query and a passage. */
public record TextPair(String first, String second) {}
