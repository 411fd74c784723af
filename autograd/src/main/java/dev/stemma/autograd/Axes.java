package dev.stemma.autograd;

import dev.stemma.tensor.Tensor;
import dev.stemma.tensor.spi.Strided;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Arithmetic on shapes, and the copy that rearranges axes. Nothing here is recorded. */
final class Axes {
  private Axes() {}

  /** The product of the extents from one axis up to another. */
  static int span(int[] shape, int from, int to) {
    return Arrays.stream(shape, from, to).reduce(1, Math::multiplyExact);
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
    return IntStream.range(shape.length - rank, shape.length)
        .map(i -> i < 0 ? 1 : shape[i])
        .toArray();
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

  /** A copy of x, repeated along its axes of extent 1. */
  static Tensor expanded(Step step, Tensor x, int[] shape) {
    int[] own = padded(x.shape(), shape.length);
    int[] strides = new int[shape.length];
    Arrays.setAll(strides, axis -> own[axis] == 1 ? 0 : stride(own, axis));
    return read(step, x, shape, strides);
  }

  static Tensor permuted(Step step, Tensor x, int... order) {
    return read(
        step,
        x,
        IntStream.of(order).map(x::size).toArray(),
        IntStream.of(order).map(axis -> stride(x.shape(), axis)).toArray());
  }

  private record Axis(int extent, int from, int to) {}

  private static Tensor read(Step step, Tensor x, int[] shape, int[] strides) {
    List<Axis> axes = new ArrayList<>();
    for (int i = 0; i < shape.length; i++) {
      if (shape[i] > 1) {
        // Neighbours that follow one another in x too are one axis.
        boolean joins = !axes.isEmpty() && axes.getLast().from == (long) shape[i] * strides[i];
        axes.add(
            new Axis(
                shape[i] * (joins ? axes.removeLast().extent : 1), strides[i], stride(shape, i)));
      }
    }
    while (axes.size() < 3) {
      axes.addFirst(new Axis(1, 0, 0));
    }
    // A device copies three axes at once, so the shortest of the others are looped over.
    axes.subList(0, axes.size() - 1).sort(Comparator.comparingInt(Axis::extent));
    Tensor y = step.empty(shape);
    copy(step, x, 0, y, 0, axes);
    return y;
  }

  private static void copy(Step step, Tensor x, long from, Tensor y, long to, List<Axis> axes) {
    Axis a = axes.get(0);
    Axis b = axes.get(1);
    Axis c = axes.get(2);
    if (axes.size() == 3) {
      step.backend()
          .copy(
              new Strided(x, from, a.from, b.from, c.from),
              new Strided(y, to, a.to, b.to, c.to),
              a.extent,
              b.extent,
              c.extent);
      return;
    }
    for (long i = 0; i < a.extent; i++) {
      copy(step, x, from + i * a.from, y, to + i * a.to, axes.subList(1, axes.size()));
    }
  }
}
