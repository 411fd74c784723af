package dev.stemma.parser.internal.ud;

/** A head, a label or some tags that a word could have, with its logit. */
public record Choice<T>(T value, double score) {}
