package dev.stemma.tensor.internal.storage;

import dev.stemma.tensor.Tensor;
import dev.stemma.tensor.spi.Backend;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.Arrays;

/** A tensor within a file's bytes. Every one of its cells is known to lie inside them. */
public final class StoredTensor {
  public static final int MAX_RANK = 16;

  private final StoredType type;
  private final int[] shape;
  private final long[] strides;
  private final long size;
  private final MemorySegment cells;

  private StoredTensor(
      StoredType type, int[] shape, long[] strides, long size, MemorySegment cells) {
    this.type = type;
    this.shape = shape;
    this.strides = strides;
    this.size = size;
    this.cells = cells;
  }

  /** A row-major tensor that fills {@code bytes} exactly. */
  public static StoredTensor dense(StoredType type, long[] shape, MemorySegment bytes)
      throws FormatException {
    long size = sizeOf(shape);
    if (bytes.byteSize() % type.bytes() != 0 || bytes.byteSize() / type.bytes() != size) {
      throw new FormatException(
          type + Arrays.toString(shape) + " does not fit its " + bytes.byteSize() + " bytes");
    }
    return new StoredTensor(type, narrow(shape), rowMajorStrides(shape), size, bytes);
  }

  /** A view of a storage that other tensors may share. Offset and strides count cells. */
  public static StoredTensor strided(
      StoredType type, long[] shape, long[] strides, long offset, MemorySegment storage)
      throws FormatException {
    long size = sizeOf(shape);
    if (strides.length != shape.length || Arrays.stream(strides).anyMatch(stride -> stride < 0)) {
      throw new FormatException("the strides do not suit the shape " + Arrays.toString(shape));
    }
    long capacity = storage.byteSize() / type.bytes();
    double span = 1; // Exact up to 2^53, and a double cannot wrap round.
    for (int axis = 0; axis < shape.length; axis++) {
      span += (double) (shape[axis] - 1) * (double) strides[axis];
    }
    long needed = size == 0 ? 0 : (long) span;
    // Strides of zero could make a few bytes pass for a huge weight, which someone would allocate.
    boolean inflated = type.isReadable() && size > capacity;
    if (offset < 0 || offset > capacity || needed > capacity - offset || inflated) {
      throw new FormatException(
          type + Arrays.toString(shape) + " does not fit its storage of " + capacity + " cells");
    }
    MemorySegment cells = storage.asSlice(offset * type.bytes(), needed * type.bytes());
    return new StoredTensor(type, narrow(shape), strides.clone(), size, cells);
  }

  public StoredType type() {
    return type;
  }

  public int[] shape() {
    return shape.clone();
  }

  public long size() {
    return size;
  }

  /** Fills {@code to} with the cells from {@code first} on, counted in row-major order. */
  public void read(long first, float[] to) {
    if (isRowMajor()) {
      type.getAll(cells, first, to);
      unload(cells.asSlice(first * type.bytes(), (long) to.length * type.bytes()));
    } else {
      for (int i = 0; i < to.length; i++) {
        to[i] = type.get(cells, placeOf(first + i));
      }
      if (first + to.length == size) {
        unload(cells);
      }
    }
  }

  /** Copies a dense tensor of single bytes as it is. */
  void uploadTo(Tensor target) {
    Backend.of(target.device()).upload(cells, target);
    unload(cells);
  }

  /** Some bytes of a dense tensor. */
  byte[] bytes(long first, int count) {
    return cells.asSlice(first, count).toArray(ValueLayout.JAVA_BYTE);
  }

  /** Mapped pages count as the process's memory until they are given back. */
  private static void unload(MemorySegment bytes) {
    if (bytes.isMapped()) {
      bytes.unload();
    }
  }

  private long placeOf(long cell) {
    long place = 0;
    long rest = cell;
    for (int axis = shape.length - 1; axis >= 0; axis--) {
      place += rest % shape[axis] * strides[axis];
      rest /= shape[axis];
    }
    return place;
  }

  private boolean isRowMajor() {
    return Arrays.equals(strides, rowMajorStrides(Arrays.stream(shape).asLongStream().toArray()));
  }

  private static long[] rowMajorStrides(long[] shape) {
    long[] strides = new long[shape.length];
    long stride = 1;
    for (int axis = shape.length - 1; axis >= 0; axis--) {
      strides[axis] = stride;
      stride *= shape[axis];
    }
    return strides;
  }

  private static long sizeOf(long[] shape) throws FormatException {
    if (shape.length > MAX_RANK) {
      throw new FormatException("a shape has " + shape.length + " dimensions");
    }
    long size = 1;
    for (long extent : shape) {
      if (extent < 0 || extent > Integer.MAX_VALUE || size > Long.MAX_VALUE / Math.max(1, extent)) {
        throw new FormatException("the shape " + Arrays.toString(shape) + " is impossible");
      }
      size *= extent;
    }
    return size;
  }

  private static int[] narrow(long[] shape) {
    return Arrays.stream(shape).mapToInt(Math::toIntExact).toArray();
  }
}
