package dev.stemma.kernels.internal.cpu;

import static dev.stemma.kernels.internal.cpu.NativeFunction.bits;
import static dev.stemma.kernels.internal.cpu.NativeMemory.FLOAT;
import static dev.stemma.kernels.internal.cpu.loop.Loop.integer;
import static dev.stemma.kernels.internal.cpu.loop.LoopTrial.compile;
import static dev.stemma.tensor.Expression.primitive;
import static dev.stemma.tensor.spi.Primitive.ADD;
import static dev.stemma.tensor.spi.Primitive.ADD_INTS;
import static dev.stemma.tensor.spi.Primitive.MAX_OR_NAN;
import static dev.stemma.tensor.spi.Primitive.MULTIPLY_INTS;
import static dev.stemma.tensor.spi.Primitive.SHIFT_RIGHT;
import static dev.stemma.tensor.spi.Primitive.TO_FLOAT;
import static dev.stemma.tensor.spi.Primitive.XOR;

import dev.stemma.kernels.internal.cpu.loop.Loop;
import dev.stemma.kernels.internal.cpu.loop.LoopEmitter;
import dev.stemma.kernels.internal.cpu.loop.Routine;
import dev.stemma.tensor.Expression;
import dev.stemma.tensor.spi.Dropout;

/**
 * Arithmetic on runs of n elements, in place if wished. A sum is always taken in the same order.
 * Java evaluates from left to right, so each loop declares its arguments as it reads.
 */
public final class VectorOps {
  private final Routine fill;
  private final Routine copy;
  private final Routine add;
  private final Routine scale;
  private final Routine addScaled;
  private final Routine dropout;

  private final Routine dots;
  private final Routine max;

  VectorOps(LoopEmitter target) {
    Loop f = Loop.ofRun("fill");
    fill = compile(target, f.output(f.scalar()));
    f = Loop.ofRun("copy");
    copy = compile(target, f.output(f.input()));
    f = Loop.ofRun("add");
    add = compile(target, f.output(f.input().add(f.input())));
    f = Loop.ofRun("scale");
    scale = compile(target, f.output(f.input().mul(f.scalar())));
    f = Loop.ofRun("add scaled");
    addScaled = compile(target, f.output(f.input().fma(f.scalar(), f.input())));
    f = Loop.ofRows("dots");
    Expression product = f.input().mul(f.input());
    f.pointer().prefetch();
    f.pointer().reduce(ADD, product);
    dots = compile(target, f);
    f = Loop.ofRun("max");
    max = compile(target, f.returning(MAX_OR_NAN, f.input()));
    dropout = compile(target, dropout());
  }

  private static Loop dropout() {
    Loop f = Loop.ofRun("dropout");
    Expression seed = f.index().apply(MULTIPLY_INTS, f.scalar()).apply(ADD_INTS, f.scalar());
    return f.output(dropoutFactor(seed, f).mul(f.input()));
  }

  /** As {@link Dropout#factor}. The loop's next two arguments are the threshold and the scale. */
  static Expression dropoutFactor(Expression seed, Loop f) {
    Expression hash = mix(mix(seed, 16, Dropout.FIRST_MIX), 13, Dropout.SECOND_MIX);
    Expression dropped = primitive(SHIFT_RIGHT, 8, hash).apply(TO_FLOAT).lt(f.scalar());
    return Expression.where(dropped, Expression.of(0), f.scalar());
  }

  private static Expression mix(Expression hash, int shift, int factor) {
    return hash.apply(XOR, primitive(SHIFT_RIGHT, shift, hash))
        .apply(MULTIPLY_INTS, integer(factor));
  }

  public void fill(float value, long y, int n) {
    fill.call(n, bits(value), y);
  }

  public void copy(long x, long y, int n) {
    copy.call(n, x, y);
  }

  public void add(long a, long b, long y, int n) {
    add.call(n, a, b, y);
  }

  /** y = x · factor. */
  void scale(long x, float factor, long y, int n) {
    scale.call(n, x, bits(factor), y);
  }

  /** y = a + factor · b. */
  void addScaled(long a, float factor, long b, long y, int n) {
    addScaled.call(n, b, bits(factor), a, y);
  }

  /** Multiplies element i by the dropout factor of index {@code first + i * step}. */
  void dropout(long x, Dropout mask, int first, int step, long y, int n) {
    int stride = step * Dropout.STRIDE;
    int seed = first * Dropout.STRIDE + mask.key();
    dropout.call(n, stride, seed, bits((float) mask.threshold()), bits(mask.scale()), x, y);
  }

  /** Writes the product of each row of a with that of b to a run. */
  void dots(Matrix a, Matrix b, int rows, int n, long y) {
    long ahead = a.address() + 8_192; // One stream is too few to keep the memory busy.
    dots.call(
        n,
        rows,
        a.address(),
        a.rowStride(),
        b.address(),
        b.rowStride(),
        ahead,
        a.rowStride(),
        y,
        FLOAT);
  }

  /** NaN if any element is one. */
  float max(long x, int n) {
    return real(max.call(n, x, 0));
  }

  /** The number that a loop returned. */
  static float real(long returned) {
    return Float.intBitsToFloat((int) returned);
  }
}
