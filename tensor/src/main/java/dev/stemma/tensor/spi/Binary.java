package dev.stemma.tensor.spi;

/** Functions of two elements. */
public enum Binary {
  /** a + b. */
  ADD,
  /** a - b. */
  SUBTRACT,
  /** a · b. */
  MULTIPLY,
  /** a / b. */
  DIVIDE,
  /** 1 where a &gt; b, and otherwise 0. */
  GREATER,
  /** 1 where a = b, and otherwise 0. */
  EQUAL,
  /** 0 where b is, whatever a holds, and otherwise a. */
  MASK
}
