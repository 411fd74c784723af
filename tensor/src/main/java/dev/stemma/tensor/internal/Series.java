package dev.stemma.tensor.internal;

import static dev.stemma.tensor.Expression.primitive;
import static dev.stemma.tensor.Expression.where;
import static dev.stemma.tensor.spi.Primitive.MAX;
import static dev.stemma.tensor.spi.Primitive.MIN;
import static dev.stemma.tensor.spi.Primitive.SHIFT_LEFT;
import static dev.stemma.tensor.spi.Primitive.SHIFT_RIGHT_SIGNED;
import static dev.stemma.tensor.spi.Primitive.SUBTRACT_INTS;
import static dev.stemma.tensor.spi.Primitive.TO_FLOAT;
import static dev.stemma.tensor.spi.Primitive.XOR;

import dev.stemma.tensor.Expression;

/**
 * The elementary functions, as a range reduction and a polynomial each. Every device uses these.
 */
public final class Series {
  /** The least argument for which exp has a normal result. Subnormal numbers are slow. */
  private static final float LOWEST_EXPONENT = -86.5f;

  private static final float HIGHEST_EXPONENT = 88.72283f;
  public static final float LOG2_E = 1.442695f;
  private static final float LN2_HIGH = 0.6933594f;
  private static final float LN2_LOW = (float) (0.6931471805599453 - LN2_HIGH);
  private static final float INFINITY = Float.POSITIVE_INFINITY;

  /** Adding this rounds to a whole number n, and leaves the exponent of 2ⁿ⁻¹ in the low bits. */
  private static final float ROUNDER = 0x1.8p23f + 126;

  /** φ(0), where φ is the normal density. */
  private static final float PEAK = 0.3989423f;

  private Series() {}

  public static Expression exp(Expression x) {
    return where(x.gt(HIGHEST_EXPONENT), Expression.of(INFINITY), exp(x, LOWEST_EXPONENT));
  }

  /**
   * For an x that cannot overflow, and zero below {@code lowest}. It is 2ⁿ⁻¹ · 2 exp(r), where r =
   * x - n ln 2 is small enough for Taylor's series.
   */
  public static Expression exp(Expression x, float lowest) {
    Expression rounded = x.polynomial(LOG2_E, ROUNDER);
    Expression whole = rounded.sub(ROUNDER);
    Expression r = whole.fma(Expression.of(-LN2_LOW), whole.fma(Expression.of(-LN2_HIGH), x));
    Expression power =
        r.polynomial(2f / 720, 2f / 120, 2f / 24, 2f / 6, 1, 2, 2)
            .mul(primitive(SHIFT_LEFT, 23, rounded));
    return where(x.lt(lowest), Expression.of(0), power);
  }

  public static Expression log(Expression x) {
    Expression subnormal = x.lt(Float.MIN_NORMAL);
    Expression y =
        logOfNormal(
            where(subnormal, x.mul(0x1p24f), x),
            where(subnormal, Expression.of(24), Expression.of(0)));
    Expression beyond = where(x.eq(0), Expression.of(-INFINITY), Expression.of(Float.NaN));
    return where(x.gt(0), where(x.eq(INFINITY), x, y), beyond);
  }

  /**
   * log(x / 2ˢ) for a positive, finite and normal x, which is 2ᵉ · m with m from √½ to √2. Then
   * log(m) = 2 artanh((m - 1) / (m + 1)).
   */
  private static Expression logOfNormal(Expression x, Expression s) {
    Expression e =
        primitive(SHIFT_RIGHT_SIGNED, 23, x.apply(SUBTRACT_INTS, Expression.of(0.70710677f)));
    Expression m = x.apply(SUBTRACT_INTS, primitive(SHIFT_LEFT, 23, e));
    Expression t = m.sub(1).div(m.add(1));
    Expression whole = e.apply(TO_FLOAT).sub(s).mul(LN2_HIGH + LN2_LOW);
    return t.mul(t).polynomial(2f / 9, 2f / 7, 2f / 5, 2f / 3, 2).fma(t, whole);
  }

  /** What rounding takes from 1 + x is given back through the slope (Goldberg, 1991). */
  public static Expression log1p(Expression x) {
    Expression sum = x.add(1);
    Expression lost = x.sub(sum.sub(1)).div(sum);
    return log(sum).add(where(lost.eq(lost), lost, Expression.of(0)));
  }

  /** exp(p · log |x|), with the sign that an odd p keeps. */
  public static Expression pow(Expression x, Expression p) {
    Expression logarithm = log(x.abs());
    Expression size = exp(where(logarithm.eq(0), logarithm, logarithm.mul(p)));
    Expression half = p.mul(0.5f);
    Expression ofNegative =
        where(
            half.round().eq(half),
            size,
            where(p.round().eq(p), size.neg(), Expression.of(Float.NaN)));
    return where(p.eq(0), Expression.of(1), where(x.lt(0), ofNegative, size));
  }

  /**
   * sin(x + phase · π). x / π is held in two floats, from which whole turns go without rounding.
   * What remains is n + r half turns, for a whole n and an r from -1/2 to 1/2.
   */
  public static Expression sin(Expression x, float phase) {
    float inverse = (float) (1 / Math.PI);
    Expression product = x.mul(inverse);
    Expression high = lessTurns(product);
    Expression low =
        lessTurns(
            x.fma(
                Expression.of((float) (1 / Math.PI - inverse)),
                x.fma(Expression.of(inverse), product.neg())));
    Expression n = high.add(low).add(phase).round();
    Expression r = high.sub(n.sub(phase)).add(low);
    float[] taylor = new float[6];
    double term = Math.PI;
    for (int i = 0; i < taylor.length; i++) {
      taylor[taylor.length - 1 - i] = (float) term;
      term *= -Math.PI * Math.PI / ((2 * i + 2) * (2 * i + 3));
    }
    Expression odd = primitive(SHIFT_LEFT, 31, n.add(ROUNDER));
    return r.mul(r).polynomial((float) term, taylor).mul(r).apply(XOR, odd);
  }

  private static Expression lessTurns(Expression halfTurns) {
    return halfTurns.mul(0.5f).round().fma(Expression.of(-2), halfTurns);
  }

  /** From exp(2x). Near zero that form cancels, and Taylor's series takes over. */
  public static Expression tanh(Expression x) {
    Expression power = exp(x.add(x), LOWEST_EXPONENT);
    Expression far = where(x.gt(20), Expression.of(1), power.sub(1).div(power.add(1)));
    Expression square = x.mul(x);
    Expression near =
        square.polynomial(-1382f / 155925, 62f / 2835, -17f / 315, 2f / 15, -1f / 3, 1).mul(x);
    return where(square.lt(0.16f), near, far);
  }

  /**
   * GELU to within 0.0002, in a third of the instructions. Φ(x) - 1/2 is an odd minimax polynomial
   * up to 3.9, which goes on rising beyond and is cut off.
   */
  public static Expression coarseGelu(Expression x) {
    Expression slope =
        x.mul(x)
            .polynomial(
                2.6269568e-8f,
                -1.7704032e-6f,
                5.123556e-5f,
                -8.444964e-4f,
                0.008913716f,
                -0.06486933f,
                0.3980855f);
    Expression share = slope.fma(x, Expression.of(0.5f));
    return share.apply(MAX, Expression.of(0)).apply(MIN, Expression.of(1)).mul(x); // x keeps a NaN.
  }

  /** 2 to the power of x, which must be a normal number, to within 0.0001 of itself. */
  public static Expression coarseTwoToThe(Expression x) {
    Expression rounded = x.add(ROUNDER);
    return x.sub(rounded.sub(ROUNDER))
        .polynomial(2 * 0.05517167f, 2 * 0.24261113f, 2 * 0.69326097f, 2 * 0.99992806f)
        .mul(primitive(SHIFT_LEFT, 23, rounded));
  }

  /** The normal distribution Φ(x), plus x φ(x) if wished, from Abramowitz and Stegun, 26.2.17. */
  public static Expression normal(Expression x, boolean plusDensity) {
    Expression distance = x.abs();
    Expression t = distance.polynomial(0.2316419f, 1).reciprocal();
    Expression series =
        t.polynomial(1.3302745f, -1.8212559f, 1.7814779f, -0.35656378f, 0.31938154f);
    Expression ratio = plusDensity ? series.fma(t, distance.neg()) : series.mul(t);
    Expression density = twoToThe(x.mul(x), Expression.of(-LOG2_E / 2), PEAK);
    Expression tail = where(distance.gt(8), Expression.of(0), density.mul(ratio));
    return where(x.gt(0), Expression.of(1).sub(tail), tail);
  }

  /**
   * size · 2 to the power of a · b, which must be a normal number. It is 2ⁿ⁻¹ · 2ʳ · 2 size, with a
   * minimax polynomial for 2ʳ from -1/2 to 1/2.
   */
  public static Expression twoToThe(Expression a, Expression b, float size) {
    Expression rounded = a.fma(b, Expression.of(ROUNDER));
    Expression r = a.fma(b, Expression.of(ROUNDER).sub(rounded));
    float twice = 2 * size;
    return r.polynomial(
            0.0013264755f * twice,
            0.009671523f * twice,
            0.05550734f * twice,
            0.24022242f * twice,
            0.693147f * twice,
            twice)
        .mul(primitive(SHIFT_LEFT, 23, rounded));
  }
}
