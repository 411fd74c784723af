package dev.stemma.tensor.spi;

import dev.stemma.tensor.DeviceOptions;
import dev.stemma.tensor.internal.Devices;
import java.util.List;
import java.util.ServiceLoader;

/** Offers one kind of device to {@link ServiceLoader}. Loading a provider must never fail. */
public interface DeviceProvider {
  /** Returns those on the class path, the most promising first. */
  static List<DeviceProvider> all() {
    return Devices.providers();
  }

  /** What {@link DeviceOptions#withName} calls the device. */
  String name();

  /** {@code auto} tries the highest first. */
  int priority();

  /** A new device, which the caller closes. */
  Backend open(DeviceOptions options) throws Unavailable;

  /** Says in one line why a device does not work here, and what would make it. */
  final class Unavailable extends Exception {
    private static final long serialVersionUID = 1L;

    private final boolean absent;

    /** With that line. */
    public Unavailable(String reason) {
      this(reason, false);
    }

    private Unavailable(String reason, boolean absent) {
      super(reason);
      this.absent = absent;
    }

    /** For a machine that has no such hardware, of which {@code auto} gives no warning. */
    public static Unavailable absent(String reason) {
      return new Unavailable(reason, true);
    }

    /** Whether this came from {@link #absent}. */
    public boolean isAbsent() {
      return absent;
    }
  }
}
