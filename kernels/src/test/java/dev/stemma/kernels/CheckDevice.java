package dev.stemma.kernels;

import dev.stemma.kernels.internal.cuda.Tolerances;
import dev.stemma.tensor.Device;
import dev.stemma.tensor.DeviceOptions;
import dev.stemma.tensor.spi.Backend;
import java.util.ArrayList;
import java.util.List;

/**
 * Runs all the device cases where there is no build tool, as on bin/gpu-kit's host. Takes the
 * device's name and perhaps --quick, prints a Markdown section, and exits with 1 if a case fails.
 */
public final class CheckDevice {
  private CheckDevice() {}

  public static void main(String[] arguments) {
    DeviceOptions options = DeviceOptions.defaults().withName(arguments[0]);
    List<DeviceCase> cases =
        List.of(arguments).contains("--quick") ? DeviceCases.small() : DeviceCases.all();
    System.out.println("## Device cases\n");
    boolean passed = check(cases, options, DeviceOptions.Precision.FP32);
    if (options.name().startsWith("cuda")) {
      passed &= check(cases, options, DeviceOptions.Precision.BF16);
    }
    System.out.println();
    System.exit(passed ? 0 : 1);
  }

  private static boolean check(
      List<DeviceCase> cases, DeviceOptions options, DeviceOptions.Precision precision) {
    List<String> failures = new ArrayList<>();
    try (Device device = Device.open(options.withPrecision(precision))) {
      for (DeviceCase each : cases) {
        try {
          each.check(
              Backend.of(device), Tolerances.reference(precision), Tolerances.of(each, precision));
        } catch (AssertionError e) {
          failures.add(e.getMessage());
        } catch (RuntimeException e) {
          failures.add(each + ": " + e);
        }
      }
      System.out.printf(
          "- %s in %s: %d of %d agree with the reference.%n",
          device.name(), precision, cases.size() - failures.size(), cases.size());
      failures.forEach(failure -> System.out.println("  - " + failure));
      return failures.isEmpty() && options.name().startsWith(device.name());
    }
  }
}
