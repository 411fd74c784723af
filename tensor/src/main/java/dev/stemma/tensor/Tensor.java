package dev.stemma.tensor;

import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.Objects;

/**
 * A dense row-major array in a device's memory, alive until its {@link Scope} closes.
 *
 * <p>Operations see every tensor as a matrix: the last dimension is its columns, and all the others
 * together are its rows. So a vector is one row.
 */
public final class Tensor {
  private final Scope.Block block;
  private final long byteOffset;
  private final ElementType type;
  private final int[] shape;
  private final long size;

  Tensor(Scope.Block block, long byteOffset, ElementType type, int[] shape) {
    this.block = block;
    this.byteOffset = byteOffset;
    this.type = type;
    this.shape = shape.clone();
    this.size = sizeOf(shape);
  }

  static long sizeOf(int[] shape) {
    long size = 1;
    for (int extent : shape) {
      if (extent < 0) {
        throw new IllegalArgumentException("Negative extent in " + Arrays.toString(shape));
      }
      size = Math.multiplyExact(size, extent);
    }
    return size;
  }

  /** What the cells hold. */
  public ElementType type() {
    return type;
  }

  /** The extent of each dimension, as a copy. */
  public int[] shape() {
    return shape.clone();
  }

  /** The number of cells. */
  public long size() {
    return size;
  }

  /** The product of all extents but the last. */
  public int rows() {
    int rows = 1;
    for (int axis = 0; axis < shape.length - 1; axis++) {
      rows = Math.multiplyExact(rows, shape[axis]);
    }
    return rows;
  }

  /** The last extent, or 1 for a scalar. */
  public int columns() {
    return shape.length == 0 ? 1 : shape[shape.length - 1];
  }

  /**
   * The cells from {@code firstCell} on, under another shape. Memory is shared, and no tape knows
   * of the view.
   */
  public Tensor view(long firstCell, int... viewShape) {
    Objects.checkFromIndexSize(firstCell, sizeOf(viewShape), size);
    return new Tensor(block, byteOffset + firstCell * type.bytes(), type, viewShape);
  }

  /** Overwrites all cells. */
  public void set(float... values) {
    require(ElementType.F32, values.length);
    block.backend().upload(MemorySegment.ofArray(values), this);
  }

  /** Overwrites all cells of an index tensor. */
  public void setInts(int... values) {
    require(ElementType.I32, values.length);
    block.backend().upload(MemorySegment.ofArray(values), this);
  }

  /** Copies the cells to the heap, waiting for the device if need be. */
  public float[] toArray() {
    require(ElementType.F32, size);
    float[] values = new float[Math.toIntExact(size)];
    block.backend().download(this, MemorySegment.ofArray(values));
    return values;
  }

  /** The value of a tensor that has one cell. */
  public float item() {
    require(ElementType.F32, 1);
    return toArray()[0];
  }

  /** The cells themselves, on a device that computes in host memory. Do not keep it. */
  public MemorySegment segment() {
    return block.memory().segment().asSlice(byteOffset, size * type.bytes());
  }

  /** Where the first cell lies in the device's address space. */
  public long address() {
    return block.memory().address() + byteOffset;
  }

  Scope.Block block() {
    return block;
  }

  private void require(ElementType expectedType, long expectedSize) {
    if (type != expectedType || size != expectedSize) {
      throw new IllegalArgumentException(
          "Expected " + expectedSize + " cells of " + expectedType + ", but this is " + this);
    }
  }

  @Override
  public String toString() {
    return type + Arrays.toString(shape);
  }
}
