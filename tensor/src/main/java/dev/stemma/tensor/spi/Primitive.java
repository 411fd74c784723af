package dev.stemma.tensor.spi;

/**
 * The instructions that every formula is made of, on operands a, b, c and d of 32 bits. Each is
 * exactly rounded, so a formula gives the same bits on every device, but for those of a NaN.
 */
public enum Primitive {
  /** The instruction's number, as bits. */
  CONSTANT,
  /** The input that the instruction's number names. */
  INPUT,
  /** a + b. */
  ADD,
  /** a - b. */
  SUBTRACT,
  /** a · b. */
  MULTIPLY,
  /** a / b. */
  DIVIDE,
  /** √a. */
  SQRT,
  /** a · b + c, rounded once. */
  FMA,
  /** The nearest whole number, and from halfway the even one. */
  ROUND,
  /** a if a &lt; b, and otherwise b, as it is if either is NaN. */
  MIN,
  /** a if a &gt; b, and otherwise b, as it is if either is NaN. */
  MAX,
  /** The greater, or NaN if either is. Of two zeros it may be either, so only reductions use it. */
  MAX_OR_NAN,
  /** c if a &lt; b, and otherwise d. */
  IF_BELOW,
  /** c if a ≤ b, and otherwise d. */
  IF_AT_MOST,
  /** c if a = b, and otherwise d. */
  IF_EQUAL,
  /** The bits that both have. */
  AND,
  /** The bits that one has. */
  XOR,
  /** a + b, as integers that wrap round. */
  ADD_INTS,
  /** a - b, as integers that wrap round. */
  SUBTRACT_INTS,
  /** a · b, as integers that wrap round. */
  MULTIPLY_INTS,
  /** By the instruction's number of bits. */
  SHIFT_LEFT,
  /** By the instruction's number of bits, with zeros from the left. */
  SHIFT_RIGHT,
  /** By the instruction's number of bits, with the sign from the left. */
  SHIFT_RIGHT_SIGNED,
  /** An integer as a float. */
  TO_FLOAT,
  /** The nearest integer, which must exist. */
  TO_INT,
  /** Both rounded to bf16, a in the lower half. Only loops that pack for bf16 products have it. */
  BF16_PAIR
}
