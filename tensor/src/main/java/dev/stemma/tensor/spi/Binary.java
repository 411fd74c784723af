package dev.stemma.tensor.spi;

import dev.stemma.tensor.Expression;
import dev.stemma.tensor.Formula;
import java.util.Locale;

/** Functions of two elements. */
@SuppressWarnings("ImmutableEnumChecker") // A formula changes only in what it has cached.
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
  MASK;

  private final Formula formula = Formula.of(name().toLowerCase(Locale.ROOT), this::apply);

  /** y, from a and b. */
  public Formula formula() {
    return formula;
  }

  private Expression apply(Expression a, Expression b) {
    return switch (this) {
      case ADD -> a.add(b);
      case SUBTRACT -> a.sub(b);
      case MULTIPLY -> a.mul(b);
      case DIVIDE -> a.div(b);
      case GREATER -> a.gt(b);
      case EQUAL -> a.eq(b);
      case MASK -> Expression.where(b, a, Expression.of(0));
    };
  }
}
