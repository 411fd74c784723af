package dev.stemma.tensor.spi;

import dev.stemma.tensor.Tensor;

/**
 * Matrices inside a tensor: element (r, c) of matrix m is at {@code first + m * matrixStride + r *
 * rowStride + c * columnStride}. A stride may be zero or negative.
 */
public record Strided(
    Tensor tensor, long first, int matrixStride, int rowStride, int columnStride) {
  /** A single matrix. */
  public Strided(Tensor tensor, long first, int rowStride, int columnStride) {
    this(tensor, first, 0, rowStride, columnStride);
  }

  /** The tensor's columns from {@code firstColumn} on. */
  public static Strided columnsOf(Tensor tensor, int firstColumn) {
    return new Strided(tensor, firstColumn, tensor.columns(), 1);
  }

  /** So many matrices, rows and columns. */
  public View view(int matrices, int rows, int columns) {
    return new View(
        tensor,
        first,
        new int[] {matrices, rows, columns},
        new long[] {matrixStride, rowStride, columnStride});
  }

  /** Where an element lies in the tensor. */
  public long offset(int matrix, int row, int column) {
    return first
        + (long) matrix * matrixStride
        + (long) row * rowStride
        + (long) column * columnStride;
  }

  /** The part that begins at this row and column. */
  public Strided from(int row, int column) {
    return new Strided(tensor, offset(0, row, column), matrixStride, rowStride, columnStride);
  }

  /** With rows and columns exchanged. */
  public Strided transposed() {
    return new Strided(tensor, first, matrixStride, columnStride, rowStride);
  }
}
