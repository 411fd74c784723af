package dev.stemma.kernels.internal.cpu.x86;

import static dev.stemma.kernels.internal.cpu.NativeFunction.bits;

import dev.stemma.kernels.internal.cpu.NativeFunction;
import dev.stemma.kernels.internal.cpu.VectorOps;
import dev.stemma.kernels.internal.cpu.x86.Formula.Value;
import dev.stemma.tensor.spi.Dropout;

/** Java evaluates from left to right, so each formula declares its arguments as it reads. */
final class GeneratedOps implements VectorOps {
  private final NativeFunction fill;
  private final NativeFunction copy;
  private final NativeFunction add;
  private final NativeFunction multiply;
  private final NativeFunction divide;
  private final NativeFunction shiftAndScale;
  private final NativeFunction addScaled;
  private final NativeFunction multiplyAdd;
  private final NativeFunction dropout;
  private final NativeFunction sum;
  private final NativeFunction dot;
  private final NativeFunction max;
  private final NativeFunction notANumber;

  GeneratedOps(int lanes) {
    Formula f = Formula.ofRun("fill");
    fill = FormulaTrial.compile(f.output(f.scalar()), lanes);
    f = Formula.ofRun("copy");
    copy = FormulaTrial.compile(f.output(f.input()), lanes);
    f = Formula.ofRun("add");
    add = FormulaTrial.compile(f.output(f.input().plus(f.input())), lanes);
    f = Formula.ofRun("multiply");
    multiply = FormulaTrial.compile(f.output(f.input().times(f.input())), lanes);
    f = Formula.ofRun("divide");
    divide = FormulaTrial.compile(f.output(f.input().over(f.input())), lanes);
    f = Formula.ofRun("shift and scale");
    shiftAndScale =
        FormulaTrial.compile(f.output(f.input().plus(f.scalar()).times(f.scalar())), lanes);
    f = Formula.ofRun("add scaled");
    addScaled = FormulaTrial.compile(f.output(f.input().fma(f.scalar(), f.input())), lanes);
    f = Formula.ofRun("multiply and add");
    multiplyAdd = FormulaTrial.compile(f.output(f.input().fma(f.input(), f.input())), lanes);
    f = Formula.ofRun("sum");
    sum = FormulaTrial.compile(f.returning(Op.VADDPS, f.input()), lanes);
    f = Formula.ofRun("dot");
    dot = FormulaTrial.compile(f.returning(Op.VADDPS, f.input().times(f.input())), lanes);
    f = Formula.ofRun("max");
    max = FormulaTrial.compile(f.returning(Op.VMAXPS, f.input()), lanes);
    notANumber = FormulaTrial.compile(notANumber(), lanes);
    dropout = FormulaTrial.compile(dropout(), lanes);
  }

  /** NaN if any element is one, and otherwise zero. VMAXPS alone would lose it. */
  private static Formula notANumber() {
    Formula f = Formula.ofRun("not a number");
    Value x = f.input();
    return f.returning(Op.VADDPS, x.select(Formula.AT_MOST, x, f.constant(0), x));
  }

  /** As {@link Dropout#factor}. */
  private static Formula dropout() {
    Formula f = Formula.ofRun("dropout");
    Value hash = f.index().apply(Op.VPMULLD, f.scalar()).apply(Op.VPADDD, f.scalar());
    hash =
        hash.apply(Op.VXORPS, hash.shift(Formula.RIGHT, 16))
            .apply(Op.VPMULLD, f.integer(Dropout.FIRST_MIX));
    hash =
        hash.apply(Op.VXORPS, hash.shift(Formula.RIGHT, 13))
            .apply(Op.VPMULLD, f.integer(Dropout.SECOND_MIX));
    Value factor =
        hash.shift(Formula.RIGHT, 8)
            .apply(Op.VCVTDQ2PS)
            .select(Formula.BELOW, f.scalar(), f.constant(0), f.scalar());
    return f.output(f.input().times(factor));
  }

  @Override
  public void fill(float value, long y, int n) {
    fill.call(n, bits(value), y);
  }

  @Override
  public void copy(long x, long y, int n) {
    copy.call(n, x, y);
  }

  @Override
  public void add(long a, long b, long y, int n) {
    add.call(n, a, b, y);
  }

  @Override
  public void multiply(long a, long b, long y, int n) {
    multiply.call(n, a, b, y);
  }

  @Override
  public void divide(long a, long b, long y, int n) {
    divide.call(n, a, b, y);
  }

  @Override
  public void shiftAndScale(long x, float shift, float factor, long y, int n) {
    shiftAndScale.call(n, x, bits(shift), bits(factor), y);
  }

  @Override
  public void addScaled(long a, float factor, long b, long y, int n) {
    addScaled.call(n, b, bits(factor), a, y);
  }

  @Override
  public void multiplyAdd(long a, long b, long c, long y, int n) {
    multiplyAdd.call(n, a, b, c, y);
  }

  @Override
  public void dropout(long x, Dropout mask, int first, int step, long y, int n) {
    int stride = step * Dropout.STRIDE;
    int seed = first * Dropout.STRIDE + mask.key();
    dropout.call(n, stride, seed, bits((float) mask.threshold()), bits(mask.scale()), x, y);
  }

  @Override
  public float sum(long x, int n) {
    return real(sum.call(n, x, 0));
  }

  @Override
  public float dot(long a, long b, int n) {
    return real(dot.call(n, a, b));
  }

  @Override
  public float max(long x, int n) {
    return real(max.call(n, x, 0)) + real(notANumber.call(n, x, 0));
  }

  private static float real(long returned) {
    return Float.intBitsToFloat((int) returned);
  }
}
