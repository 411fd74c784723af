package dev.stemma.kernels.internal.cpu;

import dev.stemma.tensor.spi.Binary;
import dev.stemma.tensor.spi.Dropout;

/**
 * Arithmetic on runs of n elements, in place if wished. A sum is always taken in the same order.
 */
public interface VectorOps {
  void fill(float value, long y, int n);

  void copy(long x, long y, int n);

  void add(long a, long b, long y, int n);

  void multiply(long a, long b, long y, int n);

  void divide(long a, long b, long y, int n);

  /** y = (x + shift) · factor. */
  void shiftAndScale(long x, float shift, float factor, long y, int n);

  /** y = a + factor · b. */
  void addScaled(long a, float factor, long b, long y, int n);

  /** y = a · b + c. */
  void multiplyAdd(long a, long b, long c, long y, int n);

  /** Multiplies element i by the dropout factor of index {@code first + i * step}. */
  void dropout(long x, Dropout dropout, int first, int step, long y, int n);

  float sum(long x, int n);

  float dot(long a, long b, int n);

  float max(long x, int n);

  /** y = x · factor. */
  default void scale(long x, float factor, long y, int n) {
    shiftAndScale(x, -0f, factor, y, n);
  }

  default void binary(Binary f, long a, long b, long y, int n) {
    switch (f) {
      case ADD -> add(a, b, y, n);
      case SUBTRACT -> addScaled(a, -1, b, y, n);
      case MULTIPLY -> multiply(a, b, y, n);
      case DIVIDE -> divide(a, b, y, n);
      case GREATER, EQUAL, MASK -> Comparisons.binary(f, a, b, y, n);
    }
  }
}
