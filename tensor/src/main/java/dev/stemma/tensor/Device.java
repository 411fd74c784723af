package dev.stemma.tensor;

import dev.stemma.tensor.internal.Devices;
import dev.stemma.tensor.spi.Backend;

/** A processor and its memory. It runs one thread's operations at a time. */
public interface Device extends AutoCloseable {
  /** Opens the fastest device that works here, on all cores. */
  static Device open() {
    return open(DeviceOptions.defaults());
  }

  /**
   * Opens a device.
   *
   * @throws InvalidInputException if it was asked for by name and does not work here
   */
  static Device open(DeviceOptions options) {
    return Devices.open(options);
  }

  /** {@code cpu}, {@code cuda} or {@code reference}. */
  String name();

  /** One line on the hardware and how it is used. */
  String description();

  /** A scope for one step's tensors, whose memory the next step reuses. */
  default Scope scope() {
    return new Scope(Backend.of(this), true);
  }

  /** A scope for a few large tensors that live long, such as weights. Closing it frees them. */
  default Scope lastingScope() {
    return new Scope(Backend.of(this), false);
  }

  /** Frees all memory and ends the device's threads. */
  @Override
  void close();
}
