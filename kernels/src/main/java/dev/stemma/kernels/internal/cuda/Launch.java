package dev.stemma.kernels.internal.cuda;

import dev.stemma.tensor.RoundedCopies;
import dev.stemma.tensor.Tensor;
import dev.stemma.tensor.spi.Dropout;
import org.jspecify.annotations.Nullable;

/** One launch of a kernel, given its arguments in the order of its {@code .param}s. */
final class Launch {
  private final Driver.Entry entry;
  private final CommandQueue queue;

  private final Arguments arguments;

  Launch(Driver.Entry entry, CommandQueue queue) {
    this.entry = entry;
    this.queue = queue;

    this.arguments = queue.arguments();
  }

  /** A tensor that the kernel only reads. An absent one is address 0. */
  Launch reads(@Nullable Tensor tensor) {
    return tensor == null ? address(0) : reads(tensor, 0, tensor.size());
  }

  /** A tensor from {@code firstElement} on, of which the kernel reads about so many elements. */
  Launch reads(Tensor tensor, long firstElement, long elements) {
    queue.touch(tensor);
    arguments.countBytes(elements * tensor.type().bytes());
    return address(tensor.address() + firstElement * tensor.type().bytes());
  }

  Launch writes(@Nullable Tensor tensor) {
    return tensor == null ? address(0) : writes(tensor, 0, tensor.size());
  }

  Launch writes(Tensor tensor, long firstElement, long elements) {
    RoundedCopies.forget(tensor);
    return reads(tensor, firstElement, elements);
  }

  /** A tensor of which the kernel reads so many elements, and writes them again. */
  Launch updates(Tensor tensor, long elements) {
    return writes(tensor, 0, 2 * elements);
  }

  /** The size of a tensor's elements, for a kernel that takes both fp32 and bf16. */
  Launch typeOf(Tensor tensor) {
    return ints(tensor.type().bytes());
  }

  /** Where the kernel puts a bf16 copy of this tensor, which it has already been given. */
  Launch writesCopyOf(@Nullable Tensor tensor) {
    if (tensor == null) {
      return address(0);
    }
    RoundedCopies.forget(tensor);
    return writes(RoundedCopies.renew(tensor), 0, tensor.size());
  }

  /** An address that is no tensor's, or whose tensor the queue has been told of. */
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
    if (grid.x() > 0) { // For an empty tensor the driver would refuse the grid.
      queue.launch(entry, grid, arguments);
    }
  }
}
