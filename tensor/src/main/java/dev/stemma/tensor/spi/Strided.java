package dev.stemma.tensor.spi;

import dev.stemma.tensor.Tensor;

/** A matrix inside a tensor: cell (r, c) is at {@code first + r * rowStride + c * columnStride}. */
public record Strided(Tensor tensor, long first, int rowStride, int columnStride) {
  /** The tensor's columns from {@code firstColumn} on. */
  public static Strided columnsOf(Tensor tensor, int firstColumn) {
    return new Strided(tensor, firstColumn, tensor.columns(), 1);
  }

  /** With rows and columns exchanged. */
  public Strided transposed() {
    return new Strided(tensor, first, columnStride, rowStride);
  }
}
