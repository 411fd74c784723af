package dev.stemma.kernels.internal.cpu.portable;

import static dev.stemma.kernels.internal.cpu.NativeMemory.FLOAT;
import static dev.stemma.kernels.internal.cpu.NativeMemory.RAM;
import static dev.stemma.kernels.internal.cpu.portable.Vectors.FLOATS;
import static dev.stemma.kernels.internal.cpu.portable.Vectors.INTS;
import static dev.stemma.kernels.internal.cpu.portable.Vectors.LANES;
import static dev.stemma.kernels.internal.cpu.portable.Vectors.ORDER;
import static dev.stemma.kernels.internal.cpu.portable.Vectors.VECTOR;
import static jdk.incubator.vector.FloatVector.broadcast;
import static jdk.incubator.vector.FloatVector.fromMemorySegment;
import static jdk.incubator.vector.VectorOperators.LSHR;
import static jdk.incubator.vector.VectorOperators.LT;
import static jdk.incubator.vector.VectorOperators.XOR;

import dev.stemma.kernels.internal.cpu.NativeMemory;
import dev.stemma.kernels.internal.cpu.VectorOps;
import dev.stemma.tensor.spi.Dropout;
import jdk.incubator.vector.FloatVector;
import jdk.incubator.vector.IntVector;
import jdk.incubator.vector.VectorMask;

/**
 * Whole vectors first, then the rest one by one. {@code reduceLanes} is not used: it leaves the
 * order of a sum open, so the last bit could change when the method is compiled.
 */
final class PortableOps implements VectorOps {
  private final float[] lanes = new float[LANES];

  @Override
  public void fill(float value, long y, int n) {
    long i = 0;
    for (long end = Vectors.wholeVectors(n); i < end; i += VECTOR) {
      broadcast(FLOATS, value).intoMemorySegment(RAM, y + i, ORDER);
    }
    for (; i < n * FLOAT; i += FLOAT) {
      NativeMemory.set(y + i, value);
    }
  }

  @Override
  public void copy(long x, long y, int n) {
    long i = 0;
    for (long end = Vectors.wholeVectors(n); i < end; i += VECTOR) {
      fromMemorySegment(FLOATS, RAM, x + i, ORDER).intoMemorySegment(RAM, y + i, ORDER);
    }
    for (; i < n * FLOAT; i += FLOAT) {
      NativeMemory.set(y + i, NativeMemory.get(x + i));
    }
  }

  @Override
  public void add(long a, long b, long y, int n) {
    long i = 0;
    for (long end = Vectors.wholeVectors(n); i < end; i += VECTOR) {
      fromMemorySegment(FLOATS, RAM, a + i, ORDER)
          .add(fromMemorySegment(FLOATS, RAM, b + i, ORDER))
          .intoMemorySegment(RAM, y + i, ORDER);
    }
    for (; i < n * FLOAT; i += FLOAT) {
      NativeMemory.set(y + i, NativeMemory.get(a + i) + NativeMemory.get(b + i));
    }
  }

  @Override
  public void multiply(long a, long b, long y, int n) {
    long i = 0;
    for (long end = Vectors.wholeVectors(n); i < end; i += VECTOR) {
      fromMemorySegment(FLOATS, RAM, a + i, ORDER)
          .mul(fromMemorySegment(FLOATS, RAM, b + i, ORDER))
          .intoMemorySegment(RAM, y + i, ORDER);
    }
    for (; i < n * FLOAT; i += FLOAT) {
      NativeMemory.set(y + i, NativeMemory.get(a + i) * NativeMemory.get(b + i));
    }
  }

  @Override
  public void divide(long a, long b, long y, int n) {
    long i = 0;
    for (long end = Vectors.wholeVectors(n); i < end; i += VECTOR) {
      fromMemorySegment(FLOATS, RAM, a + i, ORDER)
          .div(fromMemorySegment(FLOATS, RAM, b + i, ORDER))
          .intoMemorySegment(RAM, y + i, ORDER);
    }
    for (; i < n * FLOAT; i += FLOAT) {
      NativeMemory.set(y + i, NativeMemory.get(a + i) / NativeMemory.get(b + i));
    }
  }

  @Override
  public void shiftAndScale(long x, float shift, float factor, long y, int n) {
    long i = 0;
    for (long end = Vectors.wholeVectors(n); i < end; i += VECTOR) {
      fromMemorySegment(FLOATS, RAM, x + i, ORDER)
          .add(shift)
          .mul(factor)
          .intoMemorySegment(RAM, y + i, ORDER);
    }
    for (; i < n * FLOAT; i += FLOAT) {
      NativeMemory.set(y + i, (NativeMemory.get(x + i) + shift) * factor);
    }
  }

  @Override
  public void addScaled(long a, float factor, long b, long y, int n) {
    long i = 0;
    for (long end = Vectors.wholeVectors(n); i < end; i += VECTOR) {
      broadcast(FLOATS, factor)
          .fma(
              fromMemorySegment(FLOATS, RAM, b + i, ORDER),
              fromMemorySegment(FLOATS, RAM, a + i, ORDER))
          .intoMemorySegment(RAM, y + i, ORDER);
    }
    for (; i < n * FLOAT; i += FLOAT) {
      NativeMemory.set(y + i, Math.fma(factor, NativeMemory.get(b + i), NativeMemory.get(a + i)));
    }
  }

  @Override
  public void multiplyAdd(long a, long b, long c, long y, int n) {
    long i = 0;
    for (long end = Vectors.wholeVectors(n); i < end; i += VECTOR) {
      fromMemorySegment(FLOATS, RAM, a + i, ORDER)
          .fma(
              fromMemorySegment(FLOATS, RAM, b + i, ORDER),
              fromMemorySegment(FLOATS, RAM, c + i, ORDER))
          .intoMemorySegment(RAM, y + i, ORDER);
    }
    for (; i < n * FLOAT; i += FLOAT) {
      NativeMemory.set(
          y + i,
          Math.fma(NativeMemory.get(a + i), NativeMemory.get(b + i), NativeMemory.get(c + i)));
    }
  }

  @Override
  public void dropout(long x, Dropout dropout, int first, int step, long y, int n) {
    int threshold = dropout.threshold();
    float scale = dropout.scale();
    int stride = step * Dropout.STRIDE;
    int seed = first * Dropout.STRIDE + dropout.key();
    IntVector lanes = IntVector.zero(INTS).addIndex(1).mul(stride);
    long i = 0;
    for (long end = Vectors.wholeVectors(n); i < end; i += VECTOR, seed += LANES * stride) {
      IntVector hash = lanes.add(seed);
      hash = hash.lanewise(XOR, hash.lanewise(LSHR, 16)).mul(Dropout.FIRST_MIX);
      hash = hash.lanewise(XOR, hash.lanewise(LSHR, 13)).mul(Dropout.SECOND_MIX);
      VectorMask<Integer> dropped = hash.lanewise(LSHR, 8).compare(LT, threshold);
      IntVector factor =
          IntVector.broadcast(INTS, Float.floatToRawIntBits(scale)).blend(0, dropped);
      fromMemorySegment(FLOATS, RAM, x + i, ORDER)
          .mul(factor.reinterpretAsFloats())
          .intoMemorySegment(RAM, y + i, ORDER);
    }
    for (; i < n * FLOAT; i += FLOAT) {
      NativeMemory.set(
          y + i, NativeMemory.get(x + i) * dropout.factor(first + (int) (i / FLOAT) * step));
    }
  }

  @Override
  public float sum(long x, int n) {
    FloatVector sums = FloatVector.zero(FLOATS);
    long i = 0;
    for (long end = Vectors.wholeVectors(n); i < end; i += VECTOR) {
      sums = fromMemorySegment(FLOATS, RAM, x + i, ORDER).add(sums);
    }
    sums.intoArray(lanes, 0);
    float sum = addLanes();
    for (; i < n * FLOAT; i += FLOAT) {
      sum += NativeMemory.get(x + i);
    }
    return sum;
  }

  @Override
  public float dot(long a, long b, int n) {
    FloatVector sums = FloatVector.zero(FLOATS);
    long i = 0;
    for (long end = Vectors.wholeVectors(n); i < end; i += VECTOR) {
      sums =
          fromMemorySegment(FLOATS, RAM, a + i, ORDER)
              .fma(fromMemorySegment(FLOATS, RAM, b + i, ORDER), sums);
    }
    sums.intoArray(lanes, 0);
    float sum = addLanes();
    for (; i < n * FLOAT; i += FLOAT) {
      sum = Math.fma(NativeMemory.get(a + i), NativeMemory.get(b + i), sum);
    }
    return sum;
  }

  @Override
  public float max(long x, int n) {
    FloatVector highest = broadcast(FLOATS, Float.NEGATIVE_INFINITY);
    long i = 0;
    for (long end = Vectors.wholeVectors(n); i < end; i += VECTOR) {
      highest = fromMemorySegment(FLOATS, RAM, x + i, ORDER).max(highest);
    }
    highest.intoArray(lanes, 0);
    float max = Float.NEGATIVE_INFINITY;
    for (float lane : lanes) {
      max = Math.max(max, lane);
    }
    for (; i < n * FLOAT; i += FLOAT) {
      max = Math.max(max, NativeMemory.get(x + i));
    }
    return max;
  }

  private float addLanes() {
    float sum = 0;
    for (int i = 0; i < LANES; i += 4) {
      sum += (lanes[i] + lanes[i + 1]) + (lanes[i + 2] + lanes[i + 3]);
    }
    return sum;
  }
}
