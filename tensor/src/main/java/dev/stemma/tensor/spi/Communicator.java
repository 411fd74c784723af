package dev.stemma.tensor.spi;

import dev.stemma.tensor.Tensor;

/** Sums one device's tensors over a group of processes, beside the device's other work. */
public interface Communicator extends AutoCloseable {
  /**
   * Begins to replace an fp32 tensor with its sum over all ranks, which each gets to the same bits.
   * Leave it alone until {@link #await}.
   */
  void allReduce(Tensor x);

  /** Makes the device's later work wait for all the sums that were begun. */
  void await();

  @Override
  default void close() {}
}
