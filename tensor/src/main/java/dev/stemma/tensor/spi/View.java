package dev.stemma.tensor.spi;

import dev.stemma.tensor.Tensor;
import java.util.Arrays;

/**
 * Elements of a tensor under other axes, with nothing copied. Element (i, j, ...) lies at {@code
 * first + i * stride(0) + j * stride(1) + ...}. A stride may be negative, or zero to repeat.
 */
public final class View {
  private final Tensor tensor;
  private final long first;
  private final int[] shape;
  private final long[] strides;

  /** The arrays are not copied, so leave them as they are. All elements must lie in the tensor. */
  public View(Tensor tensor, long first, int[] shape, long[] strides) {
    this.tensor = tensor;
    this.first = first;
    this.shape = shape;
    this.strides = strides;
  }

  /** The tensor as it is. */
  public static View of(Tensor x) {
    return of(x, x.shape());
  }

  /** The elements in their order, under another shape. */
  public static View of(Tensor x, int... shape) {
    long[] strides = new long[shape.length];
    long stride = 1;
    for (int axis = shape.length - 1; axis >= 0; axis--) {
      strides[axis] = stride;
      stride *= shape[axis];
    }
    return new View(x, 0, shape, strides);
  }

  /** The tensor as [rows, columns]. */
  public static View matrix(Tensor x) {
    return of(x, x.rows(), x.columns());
  }

  /** Each view, repeated to the shape that all of them broadcast to. */
  public static View[] broadcast(View head, View... rest) {
    View[] all = new View[rest.length + 1];
    all[0] = head;
    System.arraycopy(rest, 0, all, 1, rest.length);
    int rank = 0;
    for (View view : all) {
      rank = Math.max(rank, view.rank());
    }
    int[] shape = new int[rank];
    Arrays.fill(shape, 1);
    for (View view : all) {
      for (int axis = 0; axis < view.rank(); axis++) {
        if (view.shape[axis] != 1) {
          shape[rank - view.rank() + axis] = view.shape[axis];
        }
      }
    }
    for (int i = 0; i < all.length; i++) {
      all[i] = all[i].expand(shape);
    }
    return all;
  }

  /** Whose memory this is. */
  public Tensor tensor() {
    return tensor;
  }

  /** Where in the tensor the view begins. */
  public long first() {
    return first;
  }

  /** The number of axes. */
  public int rank() {
    return shape.length;
  }

  /** The extent of each axis, as a copy. */
  public int[] shape() {
    return shape.clone();
  }

  /** The extent of an axis. */
  public int size(int axis) {
    return shape[axis];
  }

  /** The elements from one place of an axis to the next. */
  public long stride(int axis) {
    return strides[axis];
  }

  /** The number of elements, without the repeated ones. */
  public long distinct() {
    long size = 1;
    for (int axis = 0; axis < shape.length; axis++) {
      size *= strides[axis] == 0 ? 1 : shape[axis];
    }
    return size;
  }

  /** Repeated along its axes of extent 1, and along new ones in front. */
  public View expand(int... larger) {
    if (Arrays.equals(larger, shape)) {
      return this;
    }
    long[] repeating = new long[larger.length];
    for (int axis = 0; axis < shape.length; axis++) {
      repeating[larger.length - shape.length + axis] = shape[axis] == 1 ? 0 : strides[axis];
    }
    return new View(tensor, first, larger, repeating);
  }

  /** Axis i of the result is axis {@code order[i]} of this. */
  public View permute(int... order) {
    View result = new View(tensor, first, new int[order.length], new long[order.length]);
    for (int i = 0; i < order.length; i++) {
      result.shape[i] = shape[order[i]];
      result.strides[i] = strides[order[i]];
    }
    return result;
  }

  /** This view's places in another tensor of as many elements. */
  public View within(Tensor other) {
    return new View(other, first, shape, strides);
  }

  /** So many consecutive places of an axis. */
  public View narrow(int axis, int start, int count) {
    return along(axis, start, count, strides[axis]);
  }

  /** From a place of an axis on, with another extent and stride for that axis. */
  public View along(int axis, int start, int count, long stride) {
    View result = new View(tensor, first + start * strides[axis], shape(), strides.clone());
    result.shape[axis] = count;
    result.strides[axis] = stride;
    return result;
  }
}
