package dev.stemma.tensor.spi;

import dev.stemma.tensor.Expression;
import dev.stemma.tensor.Formula;
import java.util.Locale;
import java.util.Objects;

/** The functions of one element that a fused operation can end with. */
@SuppressWarnings("ImmutableEnumChecker") // A formula changes only in what it has cached.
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
  SQRT,
  /** x · sigmoid(x). */
  SILU,
  /** GPT-2's approximation of GELU. */
  GELU_TANH,
  /** With slope 0.01 at and below zero. */
  LEAKY_RELU_HUNDREDTH;

  /** The slope of {@link #LEAKY_RELU} below zero. */
  public static final float LEAK = 0.1f;

  private final Formula formula = Formula.of(name().toLowerCase(Locale.ROOT), this::apply);

  /** y, from x. */
  public Formula formula() {
    return formula;
  }

  /** dX, from dY and x. */
  public Formula gradient() {
    return Objects.requireNonNull(formula.gradient(0));
  }

  /** The function, as part of a longer formula. */
  public Expression apply(Expression x) {
    return switch (this) {
      case IDENTITY -> x;
      case GELU -> x.gelu();
      case RELU -> x.relu();
      case LEAKY_RELU -> x.leakyRelu(Expression.of(LEAK));
      case LEAKY_RELU_HUNDREDTH -> x.leakyRelu(Expression.of(0.01f));
      case TANH -> x.tanh();
      case SIGMOID -> x.sigmoid();
      case EXP -> x.exp();
      case LOG -> x.log();
      case SQRT -> x.sqrt();
      case SILU -> x.mul(x.sigmoid());
      // (1 + tanh(u)) / 2 is sigmoid(2 u), and 1.5957691 is 2 √(2 / π).
      case GELU_TANH -> x.mul(x.mul(x).polynomial(0.07135481f, 1.5957692f).mul(x).sigmoid());
    };
  }
}
