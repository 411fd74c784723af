package dev.stemma.kernels;

import dev.stemma.kernels.internal.cuda.ForeignKernels;
import dev.stemma.tensor.Device;

/**
 * A GPU kernel of one's own. A device has the driver compile it on its first launch.
 *
 * @param ptx a whole module, written by hand or by {@code nvcc -ptx}
 * @param name that of its {@code .entry}
 */
public record PtxKernel(String ptx, String name) {
  /**
   * Queues the kernel behind the device's earlier operations, and returns without waiting for it.
   *
   * @param threads in each block
   * @param arguments in the order of the {@code .param}s: a {@code Tensor} or a {@code long} for a
   *     {@code .u64}, an {@code int} for a {@code .u32}, and a {@code float} for a {@code .f32}
   * @throws IllegalArgumentException if the device is not {@code cuda}, or a tensor is another's
   */
  public void launch(Device device, int blocks, int threads, Object... arguments) {
    ForeignKernels.launch(device, ptx, name, blocks, threads, arguments);
  }
}
