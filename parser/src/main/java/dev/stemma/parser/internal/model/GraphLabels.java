package dev.stemma.parser.internal.model;

/**
 * The enhanced relations that a model knows, as {@link GraphCodec} spells them.
 *
 * @param severalRoots whether its data has edges from the root besides the tree's
 */
public record GraphLabels(Labels labels, boolean severalRoots) {}
