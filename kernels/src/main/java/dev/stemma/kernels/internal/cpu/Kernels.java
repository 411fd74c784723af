package dev.stemma.kernels.internal.cpu;

import dev.stemma.tensor.DeviceOptions.Precision;
import dev.stemma.tensor.spi.MemoryPool;
import org.jspecify.annotations.Nullable;

/** The innermost loops, in one implementation. What takes a pool serves one thread. */
public interface Kernels {
  String description();

  /** The columns of the widest tile. */
  int tileColumns();

  /** The columns of a panel: a whole number of tiles, and of transposed groups. */
  default int panelColumns() {
    return Math.max(tileColumns(), Packing.GROUP);
  }

  /** The most steps that one pass of a product should cover. */
  default int deepestPass() {
    return 768;
  }

  Loops loops();

  Packing packing(MemoryPool pool);

  MicroKernel microKernel(MemoryPool pool);

  /** For bf16 or int16. */
  default @Nullable PairKernels pairs(Precision precision) {
    return null;
  }

  /** The fastest for products as shallow as attention's, which Winograd's does nothing for. */
  default Precision fastestShallow() {
    return Precision.FP32;
  }

  /** The fastest that a training can compute in. */
  default Precision fastest() {
    return Precision.FP32;
  }

  /** For int8 or int7. */
  default @Nullable Int8Kernels bytes(Precision precision) {
    return null;
  }

  /** The faster of the two. */
  default @Nullable Int8Kernels bytes() {
    return bytes(gainsByInt7() ? Precision.INT7 : Precision.INT8);
  }

  default boolean gainsByInt7() {
    return false;
  }
}
