package dev.stemma.kernels.internal.cuda;

import dev.stemma.tensor.Tensor;
import dev.stemma.tensor.spi.Dropout;
import org.jspecify.annotations.Nullable;

/** One launch of a kernel, given its arguments in the order of its {@code .param}s. */
final class Launch {
  private final Driver.Entry entry;
  private final Arguments arguments;
  private final Bf16Copies copies;

  Launch(Driver.Entry entry, Arguments arguments, Bf16Copies copies) {
    this.entry = entry;
    this.arguments = arguments;
    this.copies = copies;
    arguments.clear();
  }

  /** A tensor that the kernel only reads. An absent one is address 0. */
  Launch reads(@Nullable Tensor tensor) {
    return address(tensor == null ? 0 : tensor.address());
  }

  /** A tensor that the kernel writes to, from {@code firstElement} on. */
  Launch writes(Tensor tensor, long firstElement) {
    copies.forget(tensor);
    return address(tensor.address() + firstElement * tensor.type().bytes());
  }

  Launch writes(@Nullable Tensor tensor) {
    return tensor == null ? address(0) : writes(tensor, 0);
  }

  Launch address(long address) {
    arguments.addAddress(address);
    return this;
  }

  Launch ints(int... values) {
    for (int value : values) {
      arguments.addInt(value);
    }
    return this;
  }

  Launch floats(float... values) {
    for (float value : values) {
      arguments.addFloat(value);
    }
    return this;
  }

  Launch flag(boolean value) {
    return ints(value ? 1 : 0);
  }

  /** The parameters rowIndices, key, threshold and dropoutScale. */
  Launch dropout(Dropout dropout) {
    return reads(dropout.rowIndices())
        .ints(dropout.key(), dropout.threshold())
        .floats(dropout.scale());
  }

  void run(Grid grid) {
    if (grid.x() == 0) {
      return; // An empty tensor, for which the driver would refuse the grid.
    }
    try {
      entry.launch(grid, arguments);
    } catch (CudaException e) {
      throw e.forCaller();
    }
  }
}
