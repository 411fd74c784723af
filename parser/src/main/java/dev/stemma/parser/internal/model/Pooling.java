package dev.stemma.parser.internal.model;

/** How a word's pieces give one vector. */
public enum Pooling {
  /** Their mean in the last layer. */
  MEAN,
  /** The first one, in the last layer. */
  FIRST,
  /** Their mean in a learned mix of the top layers. */
  MIX
}
