package dev.stemma.kernels.internal.cuda;

import dev.stemma.tensor.ElementType;
import dev.stemma.tensor.spi.DeviceProvider.Unavailable;

/** A way to multiply row-major matrices on the card. */
interface CudaGemm extends AutoCloseable {
  /**
   * A matrix of fp32 elements, or of bf16 elements as {@code round_to_bf16} leaves them.
   *
   * @param pitch the elements from row to row, as it is stored
   */
  record Operand(long address, ElementType type, int pitch, boolean transposed) {}

  /** A dense matrix, F32 or BF16. */
  record Result(long address, ElementType type) {}

  /** Opens a {@link CudaGemm}, with the card's context current. */
  interface Opener {
    CudaGemm open(Gpu gpu) throws Unavailable;
  }

  record Provider(String name, Opener opener) {}

  /** Writes a · b to c [m, n], or adds it if c is F32. The operands have one type. */
  void multiply(Operand a, Operand b, Result c, int m, int n, int depth, boolean add);

  @Override
  default void close() {}
}
