package dev.stemma.kernels.internal.cpu;

import dev.stemma.tensor.Tensor;
import java.util.Objects;

/** An index tensor. Its elements become addresses, so each is checked against its limit. */
record Indices(long address, int limit) {
  static Indices of(Tensor tensor, int limit) {
    return new Indices(tensor.address(), limit);
  }

  int get(int i) {
    return Objects.checkIndex(NativeMemory.getInt(address + (long) i * Integer.BYTES), limit);
  }
}
