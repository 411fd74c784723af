package dev.stemma.tensor;

import dev.stemma.tensor.internal.Devices;

/** A processor and its memory. Threads may share it. */
public interface Device extends AutoCloseable {
  /**
   * What code that schedules work needs to know of a device.
   *
   * @param asynchronous whether it computes apart from the host, as a GPU does. The host's cores
   *     are then free, and results are best read late
   * @param batchPieces the rows of a batch that keep it busy. More would only take memory
   * @param concurrency how many batches it computes side by side. If that is over 1, its operations
   *     must bear being called by several threads at once
   */
  record Traits(boolean asynchronous, int batchPieces, int concurrency) {}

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

  /** Those of one core, unless the device says otherwise. */
  default Traits traits() {
    return new Traits(false, 1_024, 1);
  }

  /** A scope for one step's tensors, whose memory the next step reuses. */
  default Scope scope() {
    return new Scope(this, true);
  }

  /** A scope for a few large tensors that live long, such as weights. Closing it frees them. */
  default Scope lastingScope() {
    return new Scope(this, false);
  }

  /** Waits for the operation under way, frees all memory and ends the device's threads. */
  @Override
  void close();
}
