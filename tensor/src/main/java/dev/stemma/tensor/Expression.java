package dev.stemma.tensor;

import dev.stemma.tensor.internal.Series;
import dev.stemma.tensor.spi.Instruction;
import dev.stemma.tensor.spi.Primitive;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BinaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * One fp32 element inside a {@link Formula}. Its methods compute nothing: they describe arithmetic,
 * which each device then makes code of. A name that PyTorch has means what it means there.
 */
public final class Expression {
  private record Slope(Expression by, Expression value) {}

  private static final Expression ZERO = of(0);
  private static final Expression ONE = of(1);

  private final Primitive op;
  private final int number;
  private final List<Expression> operands;

  /** If there are any, they take the place of the operands in the chain rule. */
  private final List<Slope> slopes;

  private Expression(Primitive op, int number, List<Expression> operands, List<Slope> slopes) {
    this.op = op;
    this.number = number;
    this.operands = operands;
    this.slopes = slopes;
  }

  /** A constant. */
  public static Expression of(float constant) {
    return primitive(Primitive.CONSTANT, Float.floatToRawIntBits(constant));
  }

  /** Any instruction, with its number. Those on bits and integers have a slope of zero. */
  public static Expression primitive(Primitive op, int number, Expression... operands) {
    return new Expression(op, number, List.of(operands), List.of());
  }

  /** An instruction without a number, on this and any further operands. */
  public Expression apply(Primitive instruction, Expression... others) {
    List<Expression> all = new ArrayList<>(List.of(others));
    all.addFirst(this);
    return new Expression(instruction, 0, all, List.of());
  }

  /**
   * This value with a derivative of one's own by x. Give one for each expression that it depends
   * on: how it was computed then no longer counts.
   */
  public Expression withSlope(Expression x, Expression slope) {
    List<Slope> all = new ArrayList<>(slopes);
    all.add(new Slope(x, slope));
    // An input is known by its identity, so it is wrapped in an exact product, not copied.
    return op == Primitive.INPUT
        ? mul(1).withSlope(x, slope)
        : new Expression(op, number, operands, all);
  }

  // Arithmetic

  /** this + other. */
  public Expression add(Expression other) {
    return apply(Primitive.ADD, other);
  }

  /** this + constant. */
  public Expression add(float constant) {
    return add(of(constant));
  }

  /** this - other. */
  public Expression sub(Expression other) {
    return apply(Primitive.SUBTRACT, other);
  }

  /** this - constant. */
  public Expression sub(float constant) {
    return sub(of(constant));
  }

  /** this · other. */
  public Expression mul(Expression other) {
    return apply(Primitive.MULTIPLY, other);
  }

  /** this · constant. */
  public Expression mul(float constant) {
    return mul(of(constant));
  }

  /** this / other. */
  public Expression div(Expression other) {
    return apply(Primitive.DIVIDE, other);
  }

  /** this / constant. */
  public Expression div(float constant) {
    return div(of(constant));
  }

  /** this · factor + term, rounded once. */
  public Expression fma(Expression factor, Expression term) {
    return apply(Primitive.FMA, factor, term);
  }

  /** -this. */
  public Expression neg() {
    return mul(-1);
  }

  /** 1 / this. */
  public Expression reciprocal() {
    return ONE.div(this);
  }

  /** The square root. */
  public Expression sqrt() {
    return apply(Primitive.SQRT);
  }

  /** The magnitude. Its slope at zero is zero. */
  public Expression abs() {
    return apply(Primitive.AND, primitive(Primitive.CONSTANT, Integer.MAX_VALUE))
        .withSlope(this, where(gt(0), ONE, where(lt(0), of(-1), ZERO)));
  }

  /** The nearest whole number, and from halfway the even one. */
  public Expression round() {
    return apply(Primitive.ROUND);
  }

  /** The greatest whole number that is not above this. */
  public Expression floor() {
    return round().sub(round().gt(this));
  }

  /** A polynomial in this, by Horner's rule, with the highest power's coefficient first. */
  public Expression polynomial(float highest, float... lower) {
    Expression sum = of(highest);
    for (float coefficient : lower) {
      sum = sum.fma(this, of(coefficient));
    }
    return sum;
  }

  // Choices

  /** 1 where this &lt; other, and otherwise 0. */
  public Expression lt(Expression other) {
    return apply(Primitive.IF_BELOW, other, ONE, ZERO);
  }

  /** 1 where this &lt; constant, and otherwise 0. */
  public Expression lt(float constant) {
    return lt(of(constant));
  }

  /** 1 where this ≤ other, and otherwise 0. */
  public Expression le(Expression other) {
    return apply(Primitive.IF_AT_MOST, other, ONE, ZERO);
  }

  /** 1 where this ≤ constant, and otherwise 0. */
  public Expression le(float constant) {
    return le(of(constant));
  }

  /** 1 where this &gt; other, and otherwise 0. */
  public Expression gt(Expression other) {
    return other.lt(this);
  }

  /** 1 where this &gt; constant, and otherwise 0. */
  public Expression gt(float constant) {
    return gt(of(constant));
  }

  /** 1 where this ≥ other, and otherwise 0. */
  public Expression ge(Expression other) {
    return other.le(this);
  }

  /** 1 where this ≥ constant, and otherwise 0. */
  public Expression ge(float constant) {
    return ge(of(constant));
  }

  /** 1 where this = other, and otherwise 0. */
  public Expression eq(Expression other) {
    return apply(Primitive.IF_EQUAL, other, ONE, ZERO);
  }

  /** 1 where this = constant, and otherwise 0. */
  public Expression eq(float constant) {
    return eq(of(constant));
  }

  /**
   * no where the condition is 0, and otherwise yes. What is not chosen may be infinite or NaN, and
   * so may its slope.
   */
  public static Expression where(Expression condition, Expression yes, Expression no) {
    List<Expression> parts = condition.operands;
    return parts.size() == 4 && parts.subList(2, 4).equals(List.of(ONE, ZERO))
        ? parts.get(0).apply(condition.op, parts.get(1), yes, no)
        : condition.apply(Primitive.IF_EQUAL, ZERO, no, yes);
  }

  /** The greater, or NaN if either is. Equals share the slope. */
  public Expression maximum(Expression other) {
    return extreme(Primitive.MAX, other, lt(other), gt(other));
  }

  /** The greater of this and a constant. */
  public Expression maximum(float constant) {
    return maximum(of(constant));
  }

  /** The lesser, or NaN if either is. Equals share the slope. */
  public Expression minimum(Expression other) {
    return extreme(Primitive.MIN, other, gt(other), lt(other));
  }

  /** The lesser of this and a constant. */
  public Expression minimum(float constant) {
    return minimum(of(constant));
  }

  /** Held between the bounds. The slope is 1 at the bounds too. */
  public Expression clamp(Expression low, Expression high) {
    Expression raised = where(lt(low), low, this);
    return where(raised.gt(high), high, raised);
  }

  private Expression extreme(Primitive pick, Expression other, Expression loses, Expression wins) {
    Expression y = other.apply(pick, this);
    Expression share = where(eq(other), of(0.5f), ONE);
    return (other.op == Primitive.CONSTANT ? y : where(other.eq(other), y, other))
        .withSlope(this, where(loses, ZERO, share))
        .withSlope(other, where(wins, ZERO, share));
  }

  // Functions

  /** e to the power of this, and zero below -86.5. */
  public Expression exp() {
    Expression y = Series.exp(this);
    return y.withSlope(this, y);
  }

  /** The natural logarithm. */
  public Expression log() {
    return Series.log(this).withSlope(this, reciprocal());
  }

  /** log(1 + this), which stays accurate near zero. */
  public Expression log1p() {
    return Series.log1p(this).withSlope(this, add(1).reciprocal());
  }

  /** This to a power. A negative base needs a whole exponent, or the result is NaN. */
  public Expression pow(Expression exponent) {
    Expression y = Series.pow(this, exponent);
    Expression lower = Series.pow(this, exponent.sub(1));
    return y.withSlope(this, where(exponent.eq(0), ZERO, exponent.mul(lower)))
        .withSlope(exponent, where(eq(0).mul(exponent.ge(0)), ZERO, y.mul(Series.log(this))));
  }

  /** The sine. */
  public Expression sin() {
    return Series.sin(this, 0).withSlope(this, Series.sin(this, 0.5f));
  }

  /** The cosine. */
  public Expression cos() {
    return Series.sin(this, 0.5f).withSlope(this, Series.sin(this, 1));
  }

  /** The hyperbolic tangent. */
  public Expression tanh() {
    Expression y = Series.tanh(this);
    return y.withSlope(this, y.neg().fma(y, ONE));
  }

  /** 1 / (1 + exp(-this)). */
  public Expression sigmoid() {
    Expression y = Series.exp(neg()).add(1).reciprocal();
    return y.withSlope(this, y.mul(ONE.sub(y)));
  }

  /** this · Φ(this), where Φ is the normal distribution. */
  public Expression gelu() {
    return Series.normal(this, false).mul(this).withSlope(this, Series.normal(this, true));
  }

  /** This above zero, and otherwise zero, where the slope is zero too. */
  public Expression relu() {
    return where(le(0), ZERO, this);
  }

  /** This above zero, and otherwise slope · this. */
  public Expression leakyRelu(Expression slope) {
    return where(gt(0), this, mul(slope));
  }

  // What is made of an expression

  /** A copy, in which the keys are replaced. It adds each part that it copies. */
  Expression replacing(IdentityHashMap<Expression, Expression> copies) {
    Expression copy =
        operands.isEmpty() && slopes.isEmpty() ? copies.getOrDefault(this, this) : copies.get(this);
    if (copy == null) {
      List<Expression> parts = new ArrayList<>();
      for (Expression operand : operands) {
        parts.add(operand.replacing(copies));
      }
      List<Slope> rules = new ArrayList<>();
      for (Slope slope : slopes) {
        rules.add(new Slope(slope.by.replacing(copies), slope.value.replacing(copies)));
      }
      copy = new Expression(op, number, parts, rules);
      copies.put(this, copy);
    }
    return copy;
  }

  /** Writes expressions out as lines, each line once however often it is needed. For devices. */
  public static final class Listing {
    private final List<Instruction> lines = new ArrayList<>();
    private final Map<Instruction, Integer> places = new HashMap<>();
    private final IdentityHashMap<Expression, Integer> seen = new IdentityHashMap<>();

    /** Begins with no lines. */
    public Listing() {}

    /** Adds the lines that are missing, and returns the place of the one that gives x. */
    public int add(Expression x) {
      Integer place = seen.get(x);
      if (place == null) {
        List<Integer> operands = new ArrayList<>();
        for (Expression operand : x.operands) {
          operands.add(add(operand));
        }
        Instruction line = new Instruction(x.op, x.number, operands);
        place = places.putIfAbsent(line, lines.size());
        if (place == null) {
          place = lines.size();
          lines.add(line);
        }
        seen.put(x, place);
      }
      return place;
    }

    /** The lines so far. */
    public List<Instruction> lines() {
      return List.copyOf(lines);
    }
  }

  /** The chain rule, forwards: how much each expression changes. Null stands for not at all. */
  static final class Changes {
    private final IdentityHashMap<Expression, @Nullable Expression> known = new IdentityHashMap<>();

    Changes(Expression input, Expression change) {
      known.put(input, change);
    }

    @Nullable Expression of(Expression y) {
      if (!known.containsKey(y)) {
        Expression change = y.slopes.isEmpty() ? byOperands(y, y.operands) : null;
        for (Slope slope : y.slopes) {
          change = sum(change, through(slope.by, slope.value, Expression::mul));
        }
        known.put(y, change);
      }
      return known.get(y);
    }

    private @Nullable Expression byOperands(Expression y, List<Expression> x) {
      return switch (y.op) {
        case ADD -> sum(of(x.get(0)), of(x.get(1)));
        case SUBTRACT -> sum(of(x.get(0)), through(x.get(1), Expression.of(-1), Expression::mul));
        case MULTIPLY -> product(x.get(0), x.get(1));
        case FMA -> sum(product(x.get(0), x.get(1)), of(x.get(2)));
        case DIVIDE ->
            sum(
                through(x.get(0), x.get(1), Expression::div),
                through(x.get(1), y.neg().div(x.get(1)), Expression::mul));
        case SQRT -> through(x.get(0), y.add(y), Expression::div);
        case MIN -> choice(x.get(0).lt(x.get(1)), x);
        case MAX, MAX_OR_NAN -> choice(x.get(0).gt(x.get(1)), x);
        case IF_BELOW, IF_AT_MOST, IF_EQUAL ->
            choice(x.get(0).apply(y.op, x.get(1), ONE, ZERO), x.subList(2, 4));
        default -> null;
      };
    }

    private @Nullable Expression product(Expression a, Expression b) {
      return sum(through(a, b, Expression::mul), through(b, a, Expression::mul));
    }

    private @Nullable Expression choice(Expression condition, List<Expression> both) {
      Expression yes = of(both.get(0));
      Expression no = of(both.get(1));
      return yes == null && no == null
          ? null
          : where(condition, yes == null ? ZERO : yes, no == null ? ZERO : no);
    }

    private @Nullable Expression through(
        Expression x, Expression by, BinaryOperator<Expression> f) {
      Expression change = of(x);
      return change == null ? null : f.apply(change, by);
    }

    private static @Nullable Expression sum(@Nullable Expression a, @Nullable Expression b) {
      return a == null ? b : b == null ? a : a.add(b);
    }
  }
}
