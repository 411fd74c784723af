package dev.stemma.tensor.internal.reference;

import dev.stemma.tensor.spi.Binary;
import dev.stemma.tensor.spi.Unary;

/** The functions of elements, and their derivatives. */
public final class ScalarFunctions {
  private ScalarFunctions() {}

  public static double apply(Unary f, double x) {
    return switch (f) {
      case IDENTITY -> x;
      case GELU -> x * normalBelow(x);
      case RELU -> Math.max(x, 0);
      case LEAKY_RELU -> x > 0 ? x : Unary.LEAK * x;
      case TANH -> Math.tanh(x);
      case SIGMOID -> 1 / (1 + Math.exp(-x));
      case EXP -> Math.exp(x);
      case LOG -> Math.log(x);
      case SQRT -> Math.sqrt(x);
    };
  }

  public static double derivative(Unary f, double x) {
    double y = apply(f, x);
    return switch (f) {
      case IDENTITY -> 1;
      case GELU -> normalBelow(x) + x * normalDensity(x);
      case RELU -> x > 0 ? 1 : 0;
      case LEAKY_RELU -> x > 0 ? 1 : Unary.LEAK;
      case TANH -> 1 - y * y;
      case SIGMOID -> y * (1 - y);
      case EXP -> y;
      case LOG -> 1 / x;
      case SQRT -> 0.5 / y;
    };
  }

  public static double apply(Binary f, double a, double b) {
    return switch (f) {
      case ADD -> a + b;
      case SUBTRACT -> a - b;
      case MULTIPLY -> a * b;
      case DIVIDE -> a / b;
      case GREATER -> a > b ? 1 : 0;
      case EQUAL -> a == b ? 1 : 0;
      case MASK -> b == 0 ? 0 : a;
    };
  }

  private static double normalDensity(double x) {
    return Math.exp(-x * x / 2) / Math.sqrt(2 * Math.PI);
  }

  /** Φ(x) = 1/2 + φ(x) · (x + x³/3 + x⁵/(3·5) + ...). */
  private static double normalBelow(double x) {
    if (Math.abs(x) > 8) {
      return x > 0 ? 1 : 0;
    }
    double sum = x;
    double term = x;
    for (int odd = 3; Math.abs(term) > 1e-16 * Math.abs(sum); odd += 2) {
      term *= x * x / odd;
      sum += term;
    }
    return 0.5 + normalDensity(x) * sum;
  }
}
