package dev.stemma.kernels.internal.cpu.portable;

import static dev.stemma.kernels.internal.cpu.NativeMemory.FLOAT;
import static dev.stemma.kernels.internal.cpu.NativeMemory.MASK;
import static dev.stemma.kernels.internal.cpu.NativeMemory.RAM;
import static dev.stemma.kernels.internal.cpu.portable.Vectors.FLOATS;
import static dev.stemma.kernels.internal.cpu.portable.Vectors.LANES;
import static dev.stemma.kernels.internal.cpu.portable.Vectors.ORDER;
import static dev.stemma.kernels.internal.cpu.portable.Vectors.VECTOR;
import static jdk.incubator.vector.FloatVector.broadcast;
import static jdk.incubator.vector.FloatVector.fromMemorySegment;
import static jdk.incubator.vector.VectorOperators.ASHR;
import static jdk.incubator.vector.VectorOperators.FMA;
import static jdk.incubator.vector.VectorOperators.GT;
import static jdk.incubator.vector.VectorOperators.LE;
import static jdk.incubator.vector.VectorOperators.LSHL;
import static jdk.incubator.vector.VectorOperators.LT;

import dev.stemma.kernels.internal.cpu.VectorMath;
import dev.stemma.tensor.spi.MemoryPool;
import jdk.incubator.vector.FloatVector;
import jdk.incubator.vector.IntVector;

/**
 * The functions are made of exactly rounded operations: the Vector API's own EXP and TANH give
 * other bits when compiled than when interpreted.
 */
final class PortableMath implements VectorMath {
  private final PortableOps ops = new PortableOps();
  private final long padded;

  PortableMath(MemoryPool pool) {
    padded = pool.allocate(4 * VECTOR).address();
  }

  @Override
  public void exp(long x, float lowest, long y, int n) {
    for (long i = 0; i < n * FLOAT; i += VECTOR) {
      FloatVector v = fromMemorySegment(FLOATS, RAM, x + i, ORDER);
      // exp(v) = 2ⁿ⁻¹ · 2 exp(r), where r = v - n ln 2 is small enough for Taylor's series.
      FloatVector rounded = v.fma(LOG2_E, ROUNDER);
      FloatVector whole = rounded.sub(ROUNDER);
      FloatVector r = whole.lanewise(FMA, -LN2_LOW, whole.lanewise(FMA, -LN2_HIGH, v));
      r.fma(2f / 720, 2f / 120)
          .lanewise(FMA, r, 2f / 24)
          .lanewise(FMA, r, 2f / 6)
          .lanewise(FMA, r, 1f)
          .lanewise(FMA, r, 2f)
          .lanewise(FMA, r, 2f)
          .mul(rounded.reinterpretAsInts().lanewise(LSHL, 23).reinterpretAsFloats())
          .blend(0f, v.compare(LT, lowest))
          .blend(Float.POSITIVE_INFINITY, v.compare(GT, HIGHEST_EXPONENT))
          .intoMemorySegment(RAM, y + i, ORDER);
    }
  }

  @Override
  public void gelu(long x, long y, int n) {
    timesNormal(x, x, 0, y, n);
  }

  @Override
  public void geluBackward(long x, long dY, long dX, int n) {
    timesNormal(dY, x, 1, dX, n);
  }

  /** y = factor · (Φ(x) + share · x φ(x)), with Φ from Abramowitz and Stegun, 26.2.17. */
  private static void timesNormal(long factor, long x, float share, long y, int n) {
    FloatVector one = broadcast(FLOATS, 1f);
    for (long i = 0; i < n * FLOAT; i += VECTOR) {
      FloatVector v = fromMemorySegment(FLOATS, RAM, (x + i) & MASK, ORDER);
      FloatVector distance = v.abs();
      FloatVector t = one.div(distance.fma(0.2316419f, 1f));
      FloatVector ratio =
          t.fma(1.3302745f, -1.8212559f)
              .lanewise(FMA, t, 1.7814779f)
              .lanewise(FMA, t, -0.35656378f)
              .lanewise(FMA, t, 0.31938154f)
              .fma(t, distance.mul(-share));
      // φ(v) = 2ⁿ⁻¹ · 2ʳ · 2 φ(0), with a minimax polynomial for 2ʳ from -1/2 to 1/2.
      FloatVector square = v.mul(v);
      FloatVector rounded = square.fma(-LOG2_E / 2, ROUNDER);
      FloatVector r = square.lanewise(FMA, -LOG2_E / 2, broadcast(FLOATS, ROUNDER).sub(rounded));
      FloatVector tail =
          r.fma(0.0013264755f * TWICE_PEAK, 0.009671523f * TWICE_PEAK)
              .lanewise(FMA, r, 0.05550734f * TWICE_PEAK)
              .lanewise(FMA, r, 0.24022242f * TWICE_PEAK)
              .lanewise(FMA, r, 0.693147f * TWICE_PEAK)
              .lanewise(FMA, r, TWICE_PEAK)
              .mul(ratio.mul(rounded.reinterpretAsInts().lanewise(LSHL, 23).reinterpretAsFloats()))
              .blend(0f, distance.compare(GT, 8f));
      tail.blend(one.sub(tail), v.compare(GT, 0f))
          .mul(fromMemorySegment(FLOATS, RAM, (factor + i) & MASK, ORDER))
          .intoMemorySegment(RAM, (y + i) & MASK, ORDER);
    }
  }

  @Override
  public void logOfNormal(long x, long y, int n) {
    for (long i = 0; i < n * FLOAT; i += VECTOR) {
      FloatVector v = fromMemorySegment(FLOATS, RAM, x + i, ORDER);
      // v = 2ᵉ · m with m from √½ to √2, and log(m) = 2 artanh((m - 1) / (m + 1)).
      IntVector e =
          v.reinterpretAsInts().sub(Float.floatToRawIntBits(0.70710677f)).lanewise(ASHR, 23);
      FloatVector m = v.reinterpretAsInts().sub(e.lanewise(LSHL, 23)).reinterpretAsFloats();
      FloatVector s = m.sub(1f).div(m.add(1f));
      FloatVector square = s.mul(s);
      FloatVector whole =
          e.add(Float.floatToRawIntBits(ROUNDER)).reinterpretAsFloats().sub(ROUNDER);
      square
          .fma(2f / 9, 2f / 7)
          .lanewise(FMA, square, 2f / 5)
          .lanewise(FMA, square, 2f / 3)
          .lanewise(FMA, square, 2f)
          .fma(s, whole.lanewise(FMA, LN2_HIGH + LN2_LOW, v.sub(v)))
          .intoMemorySegment(RAM, y + i, ORDER);
    }
  }

  @Override
  public void tanh(long x, long expOfTwice, long y, int n) {
    for (long i = 0; i < n * FLOAT; i += VECTOR) {
      FloatVector v = fromMemorySegment(FLOATS, RAM, x + i, ORDER);
      FloatVector square = v.mul(v);
      FloatVector near =
          square
              .fma(-1382f / 155925, 62f / 2835)
              .lanewise(FMA, square, -17f / 315)
              .lanewise(FMA, square, 2f / 15)
              .lanewise(FMA, square, -1f / 3)
              .lanewise(FMA, square, 1f)
              .mul(v);
      FloatVector power = fromMemorySegment(FLOATS, RAM, expOfTwice + i, ORDER);
      FloatVector far = power.sub(1f).div(power.add(1f)).blend(1f, v.compare(GT, 20f));
      far.blend(near, square.compare(LT, 0.16f)).intoMemorySegment(RAM, y + i, ORDER);
    }
  }

  @Override
  public void reciprocal(float numerator, long x, float shift, long y, int n) {
    for (long i = 0; i < n * FLOAT; i += VECTOR) {
      broadcast(FLOATS, numerator)
          .div(fromMemorySegment(FLOATS, RAM, x + i, ORDER).add(shift))
          .intoMemorySegment(RAM, y + i, ORDER);
    }
  }

  @Override
  public void sqrt(long x, long y, int n) {
    for (long i = 0; i < n * FLOAT; i += VECTOR) {
      fromMemorySegment(FLOATS, RAM, x + i, ORDER).sqrt().intoMemorySegment(RAM, y + i, ORDER);
    }
  }

  @Override
  public void rectify(long x, float leak, long y, int n) {
    for (long i = 0; i < n * FLOAT; i += VECTOR) {
      FloatVector v = fromMemorySegment(FLOATS, RAM, x + i, ORDER);
      // Adding zero turns -0 into 0, and the bound keeps 0 · -∞ from being NaN.
      FloatVector leaked = v.blend(-Float.MAX_VALUE, v.compare(LT, -Float.MAX_VALUE)).fma(leak, 0f);
      v.blend(leaked, v.compare(LE, 0f)).intoMemorySegment(RAM, y + i, ORDER);
    }
  }

  @Override
  public void step(long x, float leak, long y, int n) {
    for (long i = 0; i < n * FLOAT; i += VECTOR) {
      broadcast(FLOATS, leak)
          .blend(1f, fromMemorySegment(FLOATS, RAM, x + i, ORDER).compare(GT, 0f))
          .intoMemorySegment(RAM, y + i, ORDER);
    }
  }

  @Override
  public void adamW(AdamUpdate update, long w, long g, long m, long v, int n) {
    long whole = Vectors.wholeVectors(n);
    vectors(update, w, g, m, v, whole);
    int rest = n % LANES;
    if (rest > 0) {
      long[] ends = {w + whole, g + whole, m + whole, v + whole};

      for (int i = 0; i < ends.length; i++) {
        ops.copy(ends[i], padded + i * VECTOR, rest);
      }
      vectors(update, padded, padded + VECTOR, padded + 2 * VECTOR, padded + 3 * VECTOR, VECTOR);
      for (int i = 0; i < ends.length; i++) {
        ops.copy(padded + i * VECTOR, ends[i], rest);
      }
    }
  }

  private static void vectors(AdamUpdate update, long w, long g, long m, long v, long bytes) {
    float beta1 = update.beta1();
    float beta2 = update.beta2();
    for (long i = 0; i < bytes; i += VECTOR) {
      FloatVector gradient = fromMemorySegment(FLOATS, RAM, g + i, ORDER).mul(update.clip());
      FloatVector first =
          fromMemorySegment(FLOATS, RAM, m + i, ORDER)
              .lanewise(FMA, beta1, gradient.mul(1 - beta1));
      FloatVector second =
          fromMemorySegment(FLOATS, RAM, v + i, ORDER)
              .lanewise(FMA, beta2, gradient.mul(1 - beta2).mul(gradient));
      FloatVector move =
          first
              .mul(-update.stepSize())
              .div(second.sqrt().fma(update.correction(), update.epsilon()));
      fromMemorySegment(FLOATS, RAM, w + i, ORDER)
          .lanewise(FMA, update.shrink(), move)
          .intoMemorySegment(RAM, w + i, ORDER);
      first
          .blend(0f, first.abs().compare(LT, NEGLIGIBLE_MOMENT))
          .intoMemorySegment(RAM, m + i, ORDER);
      second.blend(0f, second.compare(LT, NEGLIGIBLE_MOMENT)).intoMemorySegment(RAM, v + i, ORDER);
      FloatVector.zero(FLOATS).intoMemorySegment(RAM, g + i, ORDER);
    }
  }
}
