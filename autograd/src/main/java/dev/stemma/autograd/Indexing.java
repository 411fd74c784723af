package dev.stemma.autograd;

import static dev.stemma.tensor.Expression.where;
import static dev.stemma.tensor.spi.Primitive.SUBTRACT_INTS;
import static dev.stemma.tensor.spi.Primitive.TO_FLOAT;

import dev.stemma.tensor.ElementType;
import dev.stemma.tensor.Expression;
import dev.stemma.tensor.Formula;
import dev.stemma.tensor.Tensor;
import dev.stemma.tensor.spi.Reduction;
import dev.stemma.tensor.spi.View;
import java.util.Arrays;
import java.util.function.Consumer;

/**
 * Operations that pick elements by index. One that is out of range is an error. A GPU is not waited
 * for, so there an index from a tensor fails when the next result is read.
 */
public final class Indexing {
  /** The offset for which {@link #take} gives zero. */
  public static final int NOTHING = -1;

  /** Of two integers: an index that is below zero or above the last, and otherwise -∞. */
  private static final Formula STRAY =
      Formula.of(
          "stray index",
          (index, last) -> {
            Expression place = index.apply(TO_FLOAT);
            Expression room = last.apply(SUBTRACT_INTS, index).apply(TO_FLOAT);
            Expression none = Expression.of(Float.NEGATIVE_INFINITY);
            return where(place.lt(0), place, where(room.lt(0), place, none));
          });

  private Indexing() {}

  /** The given places along an axis, in their order, as {@code torch.index_select} gives. */
  public static Tensor select(Step step, Tensor x, int axis, int... places) {
    Check check = step.check("select", x);
    int along = check.axis(x, axis);
    for (int place : places) {
      check.index(place, x.size(along), x);
    }
    int[] shape = Axes.with(x.shape(), along, places.length);
    return select(step, x, x.shape(), along, places, shape);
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
    for (int offset : offsets) {
      check.index(offset == NOTHING ? 0 : offset, x.size(), x);
    }
    return select(step, x, new int[] {Math.toIntExact(x.size())}, 0, offsets, shape);
  }

  /**
   * As {@code torch.gather}: along axis 1, y[i, j, k] = x[i, indices[i, j, k], k].
   *
   * @param indices I32, with the extents of x on every other axis
   */
  public static Tensor gather(Step step, Tensor x, int axis, Tensor indices) {
    int along = checkIndices(step, step.check("gather", x), x, axis, indices);
    return pick(step, x, x.shape(), along, View.of(indices), step.empty(indices.shape()));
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
    int along = checkIndices(step, check, x, axis, indices);
    Tensor y = Broadcast.map(step, Broadcast.SAME, x.shape(), View.of(x));
    step.backend().scatterAdd(View.of(source), along, View.of(indices), View.of(y));
    Consumer<Tensor> backward =
        dY -> {
          Broadcast.addGradient(step, x, Broadcast.SAME, View.of(dY));
          if (step.tape().tracks(source)) {
            Tensor dSource = step.empty(source.shape());
            step.backend().gather(View.of(dY), along, View.of(indices), View.of(dSource));
            step.tape().accumulate(source, dSource);
          }
        };
    return step.tape().record(y, backward, x, source);
  }

  /**
   * Places that have been checked, or are {@link #NOTHING}, of an axis of x.
   *
   * @param seenAs the shape that x is taken to have
   * @param shape that the result is given
   */
  static Tensor select(Step step, Tensor x, int[] seenAs, int axis, int[] places, int... shape) {
    Tensor y = step.empty(shape);
    long[] strides = new long[seenAs.length];
    strides[axis] = 1;
    View indices =
        new View(step.scope().ofInts(places), 0, Axes.with(seenAs, axis, places.length), strides);
    return pick(step, x, seenAs, axis, indices, y);
  }

  private static Tensor pick(Step step, Tensor x, int[] seenAs, int axis, View indices, Tensor y) {
    step.backend().gather(View.of(x, seenAs), axis, indices, View.of(y, indices.shape()));
    Consumer<Tensor> backward =
        dY -> {
          View dX = View.of(step.tape().gradient(x), seenAs);
          step.backend().scatterAdd(View.of(dY, indices.shape()), axis, indices, dX);
        };
    return step.tape().record(y, backward, x);
  }

  private static int checkIndices(Step step, Check check, Tensor x, int axis, Tensor indices) {
    int along = check.typed(indices, ElementType.I32).axis(x, axis);
    int extent = x.size(along);
    boolean fits =
        indices.rank() == x.rank()
            && Arrays.equals(Axes.with(indices.shape(), along, extent), x.shape());
    check.require(fits, "cannot index %s by %s along axis %s", x, indices, axis);
    Formula stray = STRAY.with(Float.intBitsToFloat(extent - 1));
    step.backend()
        .verify(
            Broadcast.reduce(step, Reduction.MAX, stray, new int[] {1}, View.of(indices)),
            index -> check.index(Double.isInfinite(index) ? 0 : (long) index, extent, x));
    return along;
  }
}
