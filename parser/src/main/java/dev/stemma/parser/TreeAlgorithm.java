package dev.stemma.parser;

/** The ways to find the tree with the highest sum of arc scores and exactly one root. */
public enum TreeAlgorithm {
  /** The best of all trees, in quadratic time. */
  MST,
  /** The best tree with no crossing arcs, in cubic time. */
  EISNER
}
