package dev.stemma.kernels.internal.cpu.portable;

import static dev.stemma.kernels.internal.cpu.NativeMemory.FLOAT;
import static dev.stemma.kernels.internal.cpu.NativeMemory.RAM;
import static dev.stemma.kernels.internal.cpu.portable.Vectors.FLOATS;
import static dev.stemma.kernels.internal.cpu.portable.Vectors.ORDER;
import static dev.stemma.kernels.internal.cpu.portable.Vectors.VECTOR;
import static jdk.incubator.vector.FloatVector.broadcast;
import static jdk.incubator.vector.FloatVector.fromMemorySegment;
import static jdk.incubator.vector.VectorOperators.LT;

import dev.stemma.kernels.internal.cpu.ColumnSoftmax;
import dev.stemma.kernels.internal.cpu.VectorMath;
import jdk.incubator.vector.FloatVector;

/** Walks down one vector of columns at a time. */
final class PortableSoftmax implements ColumnSoftmax {
  private final PortableOps ops = new PortableOps();
  private final PortableMath math;

  PortableSoftmax(PortableMath math) {
    this.math = math;
  }

  @Override
  public void forward(long x, int rows, int width, float scale, long logSums, long spare) {
    long stride = width * FLOAT;
    long end = x + rows * stride;
    for (long lane = 0; lane < stride; lane += VECTOR) {
      maxima(x + lane, end, stride, scale, logSums + lane);
      scaleAndSubtract(x + lane, end, stride, scale, logSums + lane);
    }
    math.exp(x, VectorMath.LOWEST_LOG_PROBABILITY, x, rows * width);
    for (long lane = 0; lane < stride; lane += VECTOR) {
      normalise(x + lane, end, stride, spare + lane);
    }
    math.logOfNormal(spare, spare, width);
    ops.add(logSums, spare, logSums, width);
  }

  @Override
  public void again(long x, int rows, int width, float scale, long logSums) {
    long stride = width * FLOAT;
    for (long lane = 0; lane < stride; lane += VECTOR) {
      scaleAndSubtract(x + lane, x + rows * stride, stride, scale, logSums + lane);
    }
    math.exp(x, VectorMath.LOWEST_LOG_PROBABILITY, x, rows * width);
  }

  @Override
  public void backward(
      long probabilities, long gradient, int rows, int width, float scale, long expected) {
    long stride = width * FLOAT;
    for (long lane = 0; lane < stride; lane += VECTOR) {
      FloatVector mean = fromMemorySegment(FLOATS, RAM, expected + lane, ORDER);
      for (long i = lane; i < rows * stride; i += stride) {
        fromMemorySegment(FLOATS, RAM, gradient + i, ORDER)
            .sub(mean)
            .mul(scale)
            .mul(fromMemorySegment(FLOATS, RAM, probabilities + i, ORDER))
            .intoMemorySegment(RAM, gradient + i, ORDER);
      }
    }
  }

  private static void maxima(long x, long end, long stride, float scale, long result) {
    FloatVector max = fromMemorySegment(FLOATS, RAM, x, ORDER);
    for (long at = x; at < end; at += stride) {
      FloatVector v = fromMemorySegment(FLOATS, RAM, at, ORDER);
      max = v.blend(max, v.compare(LT, max)); // Cheaper than max(), which orders -0 and NaN.
    }
    broadcast(FLOATS, scale).mul(max).intoMemorySegment(RAM, result, ORDER);
  }

  private static void scaleAndSubtract(long x, long end, long stride, float scale, long amounts) {
    FloatVector amount = fromMemorySegment(FLOATS, RAM, amounts, ORDER);
    for (long at = x; at < end; at += stride) {
      fromMemorySegment(FLOATS, RAM, at, ORDER)
          .mul(scale)
          .sub(amount)
          .intoMemorySegment(RAM, at, ORDER);
    }
  }

  private static void normalise(long x, long end, long stride, long sums) {
    FloatVector sum = FloatVector.zero(FLOATS);
    for (long at = x; at < end; at += stride) {
      sum = fromMemorySegment(FLOATS, RAM, at, ORDER).add(sum);
    }
    sum.intoMemorySegment(RAM, sums, ORDER);
    FloatVector inverse = broadcast(FLOATS, 1f).div(sum);
    for (long at = x; at < end; at += stride) {
      fromMemorySegment(FLOATS, RAM, at, ORDER).mul(inverse).intoMemorySegment(RAM, at, ORDER);
    }
  }
}
