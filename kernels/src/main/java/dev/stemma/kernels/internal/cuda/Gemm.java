package dev.stemma.kernels.internal.cuda;

import dev.stemma.tensor.spi.DeviceProvider.Unavailable;

/** A way to multiply row-major matrices on the card, in the card's arithmetic of the moment. */
interface Gemm extends AutoCloseable {
  /**
   * A matrix of fp32 elements, or of bf16 elements as {@code round_to_bf16} leaves them.
   *
   * @param pitch the elements from row to row, as it is stored
   */
  record Operand(long address, int pitch, boolean transposed) {}

  /** Opens a {@link Gemm}, with the card's context current. */
  interface Opener {
    Gemm open(Gpu gpu) throws Unavailable;
  }

  record Provider(String name, Opener opener) {}

  /** Writes or adds a · b to the dense fp32 matrix [m, n] at {@code c}. */
  void multiply(Operand a, Operand b, long c, int m, int n, int depth, boolean add);

  @Override
  default void close() {}
}
