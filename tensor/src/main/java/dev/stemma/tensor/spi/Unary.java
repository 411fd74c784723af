package dev.stemma.tensor.spi;

/** Functions of one element. */
public enum Unary {
  /** x. */
  IDENTITY,
  /** The exact one: x · (1 + erf(x / √2)) / 2. */
  GELU,
  /** max(0, x). */
  RELU,
  /** With slope 0.1 at and below zero. */
  LEAKY_RELU,
  /** The hyperbolic tangent. */
  TANH,
  /** 1 / (1 + exp(-x)). */
  SIGMOID,
  /** e to the power of x. */
  EXP,
  /** The natural logarithm. */
  LOG,
  /** The square root. */
  SQRT;

  /** The slope of {@link #LEAKY_RELU} below zero. */
  public static final float LEAK = 0.1f;
}
