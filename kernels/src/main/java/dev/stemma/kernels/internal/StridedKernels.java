package dev.stemma.kernels.internal;

import dev.stemma.tensor.Device;
import dev.stemma.tensor.ElementType;
import dev.stemma.tensor.Formula;
import dev.stemma.tensor.Scope;
import dev.stemma.tensor.Tensor;
import dev.stemma.tensor.spi.Backend;
import dev.stemma.tensor.spi.Reduction;
import dev.stemma.tensor.spi.Unary;
import dev.stemma.tensor.spi.View;
import java.util.function.Consumer;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;

/**
 * The general operations of {@link Backend}, brought down to what a fast device has kernels for:
 * views of one shape, with as few axes as can be, of which at most one is reduced.
 */
public abstract class StridedKernels {
  /** Kernels count the places of an axis in ints. */
  private static final long LONGEST = 1 << 30;

  private final Device device;

  protected StridedKernels(Device device) {
    this.device = device;
  }

  /** Writes or adds f of the other views to the first. */
  protected abstract void apply(Formula f, View[] views, boolean add);

  /**
   * One pass of a reduction: each {@code chunk} places of the axis become one element of the first
   * view, whose stride along that axis is zero.
   *
   * @param partStride from the result of one chunk to that of the next
   */
  public record Pass(Reduction reduction, int axis, int chunk, long partStride, boolean add) {}

  protected abstract void apply(Formula f, View[] views, Pass pass);

  /**
   * The places of a reduced axis that one thread takes. They must follow from these two alone, as
   * the order of a sum must.
   */
  protected abstract int chunk(int extent, boolean isLastAxis);

  /**
   * An index from 0 up to {@code limit} moves so many times {@code stride} into the table.
   *
   * @param scatters whether elements are added to the table, rather than read from it
   */
  public record Lookup(long stride, int limit, boolean scatters) {}

  /** The views are the dense side, the indices and the table, whose indexed axis has no stride. */
  protected abstract void apply(View[] views, Lookup lookup);

  /** Whether the kernel of {@link #map} takes this view of a BF16 tensor as it lies. */
  protected boolean mapsBf16(View view) {
    return false;
  }

  public final void map(Formula f, View y, View... x) {
    map(f, simplified(operands(f, y, x)), false);
  }

  private void map(Formula f, View[] all, boolean add) {
    inFp32(
        all,
        0,
        add,
        i -> mapsBf16(all[i]) || (i > 0 && !f.reads(i - 1)),
        views -> apply(f, views, add));
  }

  /** Reduces the longest axis, and then in the same way whatever is left. */
  public final void reduce(Reduction reduction, Formula f, View y, boolean add, View... x) {
    View[] views = simplified(operands(f, y, x));
    View result = views[0];
    int[] shape = result.shape();
    int axis = -1;
    int reduced = 0;
    for (int i = 0; i < shape.length; i++) {
      if (result.stride(i) == 0 && shape[i] > 1) {
        axis = axis < 0 || shape[i] >= shape[axis] ? i : axis;
        reduced++;
      }
    }
    if (reduced == 0) {
      map(f, views, add);
      return;
    }
    int extent = shape[axis];
    int chunk = Math.min(extent, chunk(extent, axis == shape.length - 1));
    if (reduced == 1 && chunk == extent) {
      pass(f, views, new Pass(reduction, axis, chunk, 0, add));
      return;
    }
    try (Scope scope = device.scope()) {
      shape[axis] = Math.ceilDiv(extent, chunk);
      View parts = View.of(scope.empty(shape), shape);
      views[0] = parts.along(axis, 0, extent, 0);
      pass(f, views, new Pass(reduction, axis, chunk, parts.stride(axis), false));
      reduce(reduction, Unary.IDENTITY.formula(), result.narrow(axis, 0, 1), add, parts);
    }
  }

  public final void gather(View x, int axis, View indices, View y) {
    look(y, indices, x, axis, false);
  }

  public final void scatterAdd(View x, int axis, View indices, View y) {
    look(x, indices, y, axis, true);
  }

  private void look(View dense, View indices, View table, int axis, boolean scatters) {
    Lookup lookup = new Lookup(table.stride(axis), table.size(axis), scatters);
    inFp32(
        simplified(View.broadcast(dense, indices, table.narrow(axis, 0, 1))),
        scatters ? 2 : 0,
        scatters,
        _ -> false,
        views -> apply(views, lookup));
  }

  private void pass(Formula f, View[] all, Pass pass) {
    inFp32(all, 0, pass.add(), _ -> false, views -> apply(f, views, pass));
  }

  /** Runs a kernel on fp32 copies of the BF16 tensors that it does not take. */
  private void inFp32(
      View[] all, int written, boolean add, IntPredicate takes, Consumer<View[]> kernel) {
    if (IntStream.range(0, all.length).allMatch(i -> isFp32(all[i]) || takes.test(i))) {
      kernel.accept(all);
      return;
    }
    try (Scope scope = device.scope()) {
      View[] views = all.clone();
      for (int i = 0; i < all.length; i++) {
        if (!isFp32(all[i]) && !takes.test(i)) {
          views[i] = all[i].within(scope.empty(all[i].tensor().shape()));
          if (i != written || add || all[i].distinct() < all[i].tensor().size()) {
            convert(all[i].tensor(), views[i].tensor());
          }
        }
      }
      kernel.accept(views);
      if (!views[written].equals(all[written])) {
        convert(views[written].tensor(), all[written].tensor());
      }
    }
  }

  private void convert(Tensor from, Tensor to) {
    View[] views = simplified(new View[] {View.of(to), View.of(from)});
    if (mapsBf16(isFp32(views[0]) ? views[1] : views[0])) {
      apply(Unary.IDENTITY.formula(), views, false);
    } else {
      to.set(from.toArray());
    }
  }

  private static boolean isFp32(View view) {
    return view.tensor().type() != ElementType.BF16;
  }

  /** An operand that is not read becomes one repeated element, which hinders no joining of axes. */
  private static View[] operands(Formula f, View y, View[] x) {
    View[] views = View.broadcast(y, x);
    for (int i = 0; i < x.length; i++) {
      if (!f.reads(i)) {
        views[i + 1] = new View(x[i].tensor(), 0, views[0].shape(), new long[views[0].rank()]);
      }
    }
    return views;
  }

  /**
   * The views with at least two axes, in the order in which the largest view lies in memory. Axes
   * of extent 1 go, and neighbours that follow one another in every view are joined.
   */
  private static View[] simplified(View[] views) {
    int[] order = order(views);
    int[] kept = new int[order.length];
    int[] extents = new int[order.length];
    int count = 0;
    for (int axis : order) {
      int extent = views[0].size(axis);
      if (extent == 1) {
        continue;
      }
      boolean joins = count > 0 && (long) extents[count - 1] * extent <= LONGEST;
      for (View view : views) {
        joins = joins && view.stride(kept[count - 1]) == view.stride(axis) * extent;
      }
      count += joins ? 0 : 1;
      kept[count - 1] = axis;
      extents[count - 1] = joins ? extents[count - 1] * extent : extent;
    }
    int[] shape = new int[Math.max(2, count)];
    int padding = shape.length - count;
    for (int axis = 0; axis < shape.length; axis++) {
      shape[axis] = axis < padding ? 1 : extents[axis - padding];
    }
    View[] result = new View[views.length];
    for (int i = 0; i < views.length; i++) {
      long[] strides = new long[shape.length];
      for (int axis = padding; axis < shape.length; axis++) {
        strides[axis] = views[i].stride(kept[axis - padding]);
      }
      result[i] = new View(views[i].tensor(), views[i].first(), shape, strides);
    }
    return result;
  }

  private static int[] order(View[] views) {
    View largest = views[0];
    for (View view : views) {
      largest = view.distinct() > largest.distinct() ? view : largest;
    }
    int[] order = new int[largest.rank()];
    for (int axis = 0; axis < order.length; axis++) {
      int at = axis;
      for (; at > 0 && distance(largest, order[at - 1]) < distance(largest, axis); at--) {
        order[at] = order[at - 1];
      }
      order[at] = axis;
    }
    return order;
  }

  private static long distance(View view, int axis) {
    return view.stride(axis) == 0 ? Long.MAX_VALUE : Math.abs(view.stride(axis));
  }
}
