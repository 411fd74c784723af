package dev.stemma.autograd;

import dev.stemma.tensor.Tensor;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Arithmetic on shapes. */
final class Axes {
  private Axes() {}

  /** The product of the extents from one axis up to another. */
  static int span(int[] shape, int from, int to) {
    int product = 1;
    for (int axis = from; axis < to; axis++) {
      product = Math.multiplyExact(product, shape[axis]);
    }
    return product;
  }

  /** The elements between neighbours along an axis. */
  static int stride(int[] shape, int axis) {
    return span(shape, axis + 1, shape.length);
  }

  static int[] with(int[] shape, int axis, int extent) {
    int[] result = shape.clone();
    result[axis] = extent;
    return result;
  }

  /** The shape of x with other columns. A vector counts as one row. */
  static int[] withColumns(Tensor x, int columns) {
    return x.rank() > 1 ? with(x.shape(), x.rank() - 1, columns) : new int[] {1, columns};
  }

  /** With extents of 1 in front. */
  static int[] padded(int[] shape, int rank) {
    int[] result = new int[rank];
    Arrays.fill(result, 1);
    System.arraycopy(shape, 0, result, rank - shape.length, shape.length);
    return result;
  }

  /** The shape that both repeat to, with their last axes level, or null if there is none. */
  static int @Nullable [] broadcast(int[] a, int[] b) {
    int[] result = padded(a, Math.max(a.length, b.length));
    int[] other = padded(b, result.length);
    for (int i = 0; i < result.length; i++) {
      if (result[i] != other[i] && Math.min(result[i], other[i]) != 1) {
        return null;
      }
      result[i] = Math.max(result[i], other[i]);
    }
    return result;
  }
}
