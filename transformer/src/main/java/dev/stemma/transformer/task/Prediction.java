package dev.stemma.transformer.task;

/** A label of a {@link TextClassifier}. A regression's "probability" is its raw output. */
public record Prediction(String label, double probability) {}
