package dev.stemma.tensor.internal;

import dev.stemma.tensor.Device;
import dev.stemma.tensor.DeviceOptions;
import dev.stemma.tensor.InvalidInputException;
import dev.stemma.tensor.Tensor;
import dev.stemma.tensor.internal.reference.ReferenceDevice;
import dev.stemma.tensor.spi.Backend;
import dev.stemma.tensor.spi.DeviceProvider;
import java.util.Comparator;
import java.util.List;
import java.util.ServiceLoader;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Finds the devices on the class path and chooses among them. */
public final class Devices {
  private static final Logger LOG = LoggerFactory.getLogger(Device.class);
  private static final Set<String> ALREADY_SAID = ConcurrentHashMap.newKeySet();

  private Devices() {}

  /** The fast devices, the most promising first. */
  public static List<DeviceProvider> providers() {
    return ServiceLoader.load(DeviceProvider.class, Devices.class.getClassLoader()).stream()
        .map(ServiceLoader.Provider::get)
        .sorted(Comparator.comparingInt(DeviceProvider::priority).reversed())
        .toList();
  }

  public static Backend open(DeviceOptions options) {
    return open(options, providers());
  }

  static Backend open(DeviceOptions options, List<DeviceProvider> providers) {
    String wanted = options.name();
    if (wanted.equals(ReferenceDevice.NAME)) {
      return new ReferenceDevice();
    }
    String kind = wanted.matches("cuda:[0-9]{1,4}") ? "cuda" : wanted;
    // The reference device is the CPU too, only slower, so it may stand in for "cpu".
    boolean mayFallBack = wanted.equals("auto") || wanted.equals("cpu");
    for (DeviceProvider provider : providers) {
      if (wanted.equals("auto") || kind.equals(provider.name())) {
        try {
          return provider.open(options);
        } catch (DeviceProvider.Unavailable e) {
          if (!mayFallBack) {
            throw new InvalidInputException("Cannot use " + wanted + ": " + e.getMessage(), e);
          }
          if (!e.isAbsent()) {
            sayOnce("Not using the " + provider.name() + " device: " + e.getMessage());
          }
        }
      }
    }
    if (!mayFallBack) {
      String known = providers.stream().map(p -> p.name() + ", ").collect(Collectors.joining());
      throw new InvalidInputException(
          "There is no device '" + wanted + "'. Choose from auto, " + known + "reference.");
    }
    if (providers.isEmpty()) {
      sayOnce("Using the slow reference device. Put stemma-kernels on the class path for speed.");
    }
    return new ReferenceDevice();
  }

  /** Another device's address would be read as one of this device's own. */
  public static void requireSame(String operation, Device device, Tensor operand) {
    Device other = operand.device();
    if (!((Backend) other).pool().equals(((Backend) device).pool())) {
      throw new IllegalArgumentException(
          "%s runs on the %s device, but %s is on %s %s device"
              .formatted(
                  operation,
                  device.name(),
                  operand,
                  other.name().equals(device.name()) ? "another" : "the",
                  other.name()));
    }
  }

  private static void sayOnce(String message) {
    if (ALREADY_SAID.add(message)) {
      LOG.warn(message);
    }
  }
}
