package dev.stemma.autograd;

import dev.stemma.tensor.ElementType;
import dev.stemma.tensor.Tensor;
import java.util.Arrays;
import java.util.stream.IntStream;

/** Operations that pick elements by index. The host checks each index, so a GPU is waited for. */
public final class Indexing {
  /** The offset for which {@link #take} gives zero. */
  public static final int NOTHING = -1;

  private Indexing() {}

  /** The given places along an axis, in their order, as {@code torch.index_select} gives. */
  public static Tensor select(Step step, Tensor x, int axis, int... places) {
    Check check = step.check("select", x);
    int along = check.axis(x, axis);
    int extent = x.size(along);
    int[] picks = new int[Math.multiplyExact(Axes.span(x.shape(), 0, along), places.length)];
    Arrays.setAll(
        picks, i -> i / places.length * extent + check.index(places[i % places.length], extent, x));
    return SparseMatrix.picking(picks)
        .times(
            step,
            x,
            Axes.stride(x.shape(), along),
            true,
            Axes.with(x.shape(), along, places.length));
  }

  /** The elements at these offsets of x, counted in row-major order, under a shape. */
  public static Tensor take(Step step, Tensor x, int[] offsets, int... shape) {
    Check check =
        step.check("take", x)
            .require(
                Axes.span(shape, 0, shape.length) == offsets.length,
                "cannot give %s offsets the shape %s",
                offsets.length,
                shape);
    IntStream.of(offsets).filter(at -> at != NOTHING).forEach(at -> check.index(at, x.size(), x));
    return SparseMatrix.picking(offsets).times(step, x, 1, false, shape);
  }

  /**
   * As {@code torch.gather}: along axis 1, y[i, j, k] = x[i, indices[i, j, k], k].
   *
   * @param indices I32, with the extents of x on every other axis
   */
  public static Tensor gather(Step step, Tensor x, int axis, Tensor indices) {
    return picking(step.check("gather", x), x, axis, indices)
        .times(step, x, 1, true, indices.shape());
  }

  /**
   * The reverse of {@link #gather}, as {@code torch.scatter_add}: x, with each element of the
   * source added where its index says.
   */
  public static Tensor scatterAdd(Step step, Tensor x, int axis, Tensor indices, Tensor source) {
    Check check =
        step.check("scatterAdd", x, source)
            .require(
                Arrays.equals(indices.shape(), source.shape()),
                "cannot place %s by %s",
                source,
                indices);
    return Elementwise.add(
        step,
        x,
        picking(check, x, axis, indices).transposed().times(step, source, 1, false, x.shape()));
  }

  private static SparseMatrix picking(Check check, Tensor x, int axis, Tensor indices) {
    int along = check.typed(indices, ElementType.I32).axis(x, axis);
    boolean fits =
        indices.rank() == x.rank()
            && Arrays.equals(Axes.with(indices.shape(), along, x.size(along)), x.shape());
    check.require(fits, "cannot index %s by %s along axis %s", x, indices, axis);
    int inner = Axes.stride(x.shape(), along);
    int block = inner * indices.size(along);
    int[] picks = indices.toIntArray();
    Arrays.setAll(
        picks,
        i ->
            Math.toIntExact(
                ((long) (i / block) * x.size(along) + check.index(picks[i], x.size(along), x))
                        * inner
                    + i % inner));
    return SparseMatrix.picking(picks);
  }
}
