package dev.stemma.kernels.internal.cpu;

import dev.stemma.tensor.DeviceOptions;
import dev.stemma.tensor.spi.Backend;
import dev.stemma.tensor.spi.DeviceProvider;

/** Offers the CPU device. It names no vector type, so it loads on any JVM. */
public final class CpuProvider implements DeviceProvider {
  static final String NAME = "cpu";

  @Override
  public String name() {
    return NAME;
  }

  @Override
  public int priority() {
    return 10;
  }

  @Override
  public Backend open(DeviceOptions options) throws Unavailable {
    try {
      return new CpuDevice(KernelChoice.kernels(), options.threads(), options.precision());
    } catch (ExceptionInInitializerError | NoClassDefFoundError e) {
      throw new Unavailable(
          "native access is denied. For full speed, start Java with --enable-native-access=ALL-UNNAMED.");
    }
  }
}
