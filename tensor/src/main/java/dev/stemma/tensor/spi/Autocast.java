package dev.stemma.tensor.spi;

import dev.stemma.tensor.Device;
import dev.stemma.tensor.DeviceOptions.Precision;

/**
 * Changes the arithmetic of a device's matrix products until it is closed, as PyTorch's {@code
 * autocast} does. A weight that is packed meanwhile keeps that arithmetic.
 */
public final class Autocast implements AutoCloseable {
  private final Backend backend;
  private final Precision before;

  private Autocast(Backend backend, Precision arithmetic) {
    this.backend = backend;
    before = backend.setArithmetic(arithmetic);
  }

  /** Here {@code AUTO} is the faster of bf16 and fp32. */
  public static Autocast to(Device device, Precision arithmetic) {
    return new Autocast(Backend.of(device), arithmetic);
  }

  /** What the device was opened with, for a job that bf16 does no harm, such as a training step. */
  public static Autocast fastest(Device device) {
    return to(device, Backend.of(device).precision());
  }

  @Override
  public void close() {
    backend.setArithmetic(before);
  }
}
