package dev.stemma.kernels.internal.cpu.x86;

import static dev.stemma.kernels.internal.cpu.NativeFunction.bits;
import static dev.stemma.kernels.internal.cpu.x86.Formula.AT_MOST;
import static dev.stemma.kernels.internal.cpu.x86.Formula.BELOW;

import dev.stemma.kernels.internal.cpu.NativeFunction;
import dev.stemma.kernels.internal.cpu.VectorMath;
import dev.stemma.kernels.internal.cpu.x86.Formula.Pointer;
import dev.stemma.kernels.internal.cpu.x86.Formula.Value;

/** The same formulas as the Vector API's twin has, whose comments derive them. */
final class GeneratedMath implements VectorMath {
  private final NativeFunction exp;
  private final NativeFunction gelu;
  private final NativeFunction geluBackward;
  private final NativeFunction logOfNormal;
  private final NativeFunction tanh;
  private final NativeFunction reciprocal;
  private final NativeFunction sqrt;
  private final NativeFunction rectify;
  private final NativeFunction step;
  private final NativeFunction adamW;

  GeneratedMath(int lanes) {
    Formula f = Formula.ofRun("reciprocal");
    reciprocal = FormulaTrial.compile(f.output(f.scalar().over(f.input().plus(f.scalar()))), lanes);
    f = Formula.ofRun("sqrt");
    sqrt = FormulaTrial.compile(f.output(f.input().apply(Op.VSQRTPS)), lanes);
    f = Formula.ofRun("step");
    step =
        FormulaTrial.compile(
            f.output(f.constant(0).select(BELOW, f.input(), f.constant(1), f.scalar())), lanes);
    exp = FormulaTrial.compile(exp(), lanes);
    gelu = FormulaTrial.compile(gelu(/* backward= */ false), lanes);
    geluBackward = FormulaTrial.compile(gelu(/* backward= */ true), lanes);
    logOfNormal = FormulaTrial.compile(logOfNormal(), lanes);
    tanh = FormulaTrial.compile(tanh(), lanes);
    rectify = FormulaTrial.compile(rectify(), lanes);
    adamW = FormulaTrial.compile(adamW(), lanes);
  }

  /** exp(x) up to the highest exponent, and zero below {@code lowest}. */
  static Value exp(Formula f, Value x, Value lowest) {
    Value rounded = x.fma(LOG2_E, ROUNDER);
    Value whole = rounded.plus(-ROUNDER);
    Value r = whole.fma(-LN2_LOW, whole.fma(-LN2_HIGH, x));
    Value power =
        r.polynomial(2f / 720, 2f / 120, 2f / 24, 2f / 6, 1, 2, 2)
            .times(rounded.shift(Formula.LEFT, 23));
    return x.select(BELOW, lowest, f.constant(0), power);
  }

  private static Formula exp() {
    Formula f = Formula.ofRun("exp");
    Value x = f.input();
    return f.output(
        f.constant(HIGHEST_EXPONENT)
            .select(BELOW, x, f.constant(Float.POSITIVE_INFINITY), exp(f, x, f.scalar())));
  }

  private static Formula gelu(boolean backward) {
    Formula f = Formula.ofRun(backward ? "GELU backward" : "GELU");
    Value x = f.input();
    Value distance = x.abs();
    Value t = f.constant(1).over(distance.fma(0.2316419f, 1));
    Value series = t.polynomial(1.3302745f, -1.8212559f, 1.7814779f, -0.35656378f, 0.31938154f);
    Value ratio = backward ? series.fma(t, distance.times(-1)) : series.times(t);
    Value square = x.times(x);
    Value rounded = square.fma(-LOG2_E / 2, ROUNDER);
    Value r = square.fma(-LOG2_E / 2, f.constant(ROUNDER).minus(rounded));
    Value scaled = ratio.times(rounded.shift(Formula.LEFT, 23));
    Value tail =
        r.polynomial(
                0.0013264755f * TWICE_PEAK,
                0.009671523f * TWICE_PEAK,
                0.05550734f * TWICE_PEAK,
                0.24022242f * TWICE_PEAK,
                0.693147f * TWICE_PEAK,
                TWICE_PEAK)
            .times(scaled);
    tail = f.constant(8).select(BELOW, distance, f.constant(0), tail);
    Value normal = f.constant(0).select(BELOW, x, f.constant(1).minus(tail), tail);
    return f.output(normal.times(backward ? f.input() : x));
  }

  private static Formula logOfNormal() {
    Formula f = Formula.ofRun("log");
    Value x = f.input();
    Value e = x.apply(Op.VPSUBD, f.constant(0.70710677f)).shift(Formula.RIGHT_SIGNED, 23);
    Value m = x.apply(Op.VPSUBD, e.shift(Formula.LEFT, 23));
    Value s = m.plus(-1).over(m.plus(1));
    Value whole = e.apply(Op.VCVTDQ2PS).fma(LN2_HIGH + LN2_LOW, x.minus(x));
    return f.output(s.times(s).polynomial(2f / 9, 2f / 7, 2f / 5, 2f / 3, 2).fma(s, whole));
  }

  private static Formula tanh() {
    Formula f = Formula.ofRun("tanh");
    Value x = f.input();
    Value power = f.input();
    Value square = x.times(x);
    Value near =
        square.polynomial(-1382f / 155925, 62f / 2835, -17f / 315, 2f / 15, -1f / 3, 1).times(x);
    Value far = f.constant(20).select(BELOW, x, f.constant(1), power.plus(-1).over(power.plus(1)));
    return f.output(square.select(BELOW, f.constant(0.16f), near, far));
  }

  private static Formula rectify() {
    Formula f = Formula.ofRun("rectify");
    Value x = f.input();
    Value leaked = x.apply(Op.VMAXPS, f.constant(-Float.MAX_VALUE)).fma(f.scalar(), f.constant(0));
    return f.output(x.select(AT_MOST, f.constant(0), leaked, x));
  }

  private static Formula adamW() {
    Formula f = Formula.ofRun("AdamW");
    Pointer w = f.pointer();
    Pointer g = f.pointer();
    Pointer m = f.pointer();
    Pointer v = f.pointer();
    Value clip = f.scalar();
    Value beta1 = f.scalar();
    Value rest1 = f.scalar();
    Value beta2 = f.scalar();
    Value rest2 = f.scalar();
    Value rate = f.scalar();
    Value correction = f.scalar();
    Value epsilon = f.scalar();
    Value shrink = f.scalar();
    Value gradient = g.load().times(clip);
    Value first = m.load().fma(beta1, gradient.times(rest1));
    Value second = v.load().fma(beta2, gradient.times(rest2).times(gradient));
    Value move = first.times(rate).over(second.apply(Op.VSQRTPS).fma(correction, epsilon));
    w.store(w.load().fma(shrink, move));
    Value zero = f.constant(0);
    m.store(first.abs().select(BELOW, f.constant(NEGLIGIBLE_MOMENT), zero, first));
    v.store(second.select(BELOW, f.constant(NEGLIGIBLE_MOMENT), zero, second));
    g.store(zero);
    return f;
  }

  @Override
  public void exp(long x, float lowest, long y, int n) {
    exp.call(n, x, bits(lowest), y);
  }

  @Override
  public void gelu(long x, long y, int n) {
    gelu.call(n, x, y);
  }

  @Override
  public void geluBackward(long x, long dY, long dX, int n) {
    geluBackward.call(n, x, dY, dX);
  }

  @Override
  public void logOfNormal(long x, long y, int n) {
    logOfNormal.call(n, x, y);
  }

  @Override
  public void tanh(long x, long expOfTwice, long y, int n) {
    tanh.call(n, x, expOfTwice, y);
  }

  @Override
  public void reciprocal(float numerator, long x, float shift, long y, int n) {
    reciprocal.call(n, bits(numerator), x, bits(shift), y);
  }

  @Override
  public void sqrt(long x, long y, int n) {
    sqrt.call(n, x, y);
  }

  @Override
  public void rectify(long x, float leak, long y, int n) {
    rectify.call(n, x, bits(leak), y);
  }

  @Override
  public void step(long x, float leak, long y, int n) {
    step.call(n, x, bits(leak), y);
  }

  @Override
  public void adamW(AdamUpdate u, long w, long g, long m, long v, int n) {
    adamW.call(
        n,
        w,
        g,
        m,
        v,
        bits(u.clip()),
        bits(u.beta1()),
        bits(1 - u.beta1()),
        bits(u.beta2()),
        bits(1 - u.beta2()),
        bits(-u.stepSize()),
        bits(u.correction()),
        bits(u.epsilon()),
        bits(u.shrink()),
        0,
        0);
  }
}
