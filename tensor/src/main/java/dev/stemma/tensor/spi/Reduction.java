package dev.stemma.tensor.spi;

/** Ways to make one element of many. */
public enum Reduction {
  /** The sum. */
  SUM,
  /** The greatest, or NaN if there is one. */
  MAX
}
