package dev.stemma.transformer.internal.model;

/**
 * The sizes that every encoder has.
 *
 * @param maxPieces the longest sequence, special pieces included
 */
public record Shape(int vocabulary, int width, int layers, int maxPieces) {}
