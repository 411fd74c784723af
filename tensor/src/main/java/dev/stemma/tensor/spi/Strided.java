package dev.stemma.tensor.spi;

import dev.stemma.tensor.Tensor;

/**
 * A matrix inside a tensor, whose extents its user knows: element (r, c) is at {@code first + r *
 * rowStride + c * columnStride}. A stride may be zero or negative.
 */
public record Strided(Tensor tensor, long first, int rowStride, int columnStride) {
  /** The tensor's columns from {@code firstColumn} on. */
  public static Strided columnsOf(Tensor tensor, int firstColumn) {
    return new Strided(tensor, firstColumn, tensor.columns(), 1);
  }

  /** So many rows and columns. */
  public View view(int rows, int columns) {
    return new View(tensor, first, new int[] {rows, columns}, new long[] {rowStride, columnStride});
  }

  /** Where an element lies in the tensor. */
  public long offset(int row, int column) {
    return first + (long) row * rowStride + (long) column * columnStride;
  }

  /** A matrix with these strides, from this row and column on. */
  public Strided from(int row, int column) {
    return new Strided(tensor, offset(row, column), rowStride, columnStride);
  }

  /** With rows and columns exchanged. */
  public Strided transposed() {
    return new Strided(tensor, first, columnStride, rowStride);
  }
}
