package dev.stemma.kernels.internal.cpu;

import static dev.stemma.kernels.internal.cpu.NativeMemory.FLOAT;

import dev.stemma.tensor.Tensor;
import dev.stemma.tensor.spi.Strided;

/** A matrix in memory, with strides in bytes. */
record Matrix(long address, long rowStride, long columnStride) {
  static Matrix of(Tensor tensor) {
    return new Matrix(tensor.address(), tensor.columns() * FLOAT, FLOAT);
  }

  static Matrix of(Strided view) {
    return new Matrix(
        view.tensor().address() + view.first() * FLOAT,
        view.rowStride() * FLOAT,
        view.columnStride() * FLOAT);
  }

  Matrix transposed() {
    return new Matrix(address, columnStride, rowStride);
  }

  /** The part that begins at an element. */
  Matrix from(int row, int column) {
    return new Matrix(at(row, column), rowStride, columnStride);
  }

  long row(int row) {
    return address + row * rowStride;
  }

  long at(int row, int column) {
    return address + row * rowStride + column * columnStride;
  }
}
