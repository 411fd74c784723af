package dev.stemma.kernels;

import dev.stemma.kernels.internal.cuda.Tolerances;
import dev.stemma.tensor.Device;
import dev.stemma.tensor.DeviceOptions;
import dev.stemma.tensor.DeviceOptions.Precision;
import dev.stemma.tensor.ProcessGroup;
import dev.stemma.tensor.Scope;
import dev.stemma.tensor.Tensor;
import dev.stemma.tensor.spi.Backend;
import dev.stemma.tensor.spi.Communicator;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;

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
    boolean passed = check(cases, options, Precision.FP32);
    if (options.name().startsWith("cuda")) {
      passed &= check(cases, options, Precision.BF16);
      passed &= checkNccl(options);
    } else {
      for (Precision precision :
          List.of(Precision.BF16, Precision.INT16, Precision.INT8, Precision.INT7)) {
        passed &=
            check(
                RoundedProducts.among(cases, precision),
                options.withPrecision(precision),
                (each, device) -> each.check(device, RoundedProducts.tolerance(precision)));
      }
    }
    System.out.println();
    System.exit(passed ? 0 : 1);
  }

  /**
   * One card is one rank, whose sum is its own tensor. That tries the calls and the two streams.
   */
  private static boolean checkNccl(DeviceOptions options) {
    try (Device device = Device.open(options);
        Scope scope = device.scope();
        Communicator nccl = Backend.of(device).communicator(ProcessGroup.alone())) {
      Tensor x = scope.filled(3, 1 << 20);
      nccl.allReduce(x);
      nccl.await();
      float[] sums = x.toArray();
      boolean right = IntStream.range(0, sums.length).allMatch(i -> sums[i] == 3);
      System.out.println("- NCCL with one rank: the sum is " + (right ? "right." : "wrong."));
      return right;
    } catch (RuntimeException e) {
      System.out.println("- NCCL with one rank: " + e);
      return false;
    }
  }

  private static boolean check(List<DeviceCase> cases, DeviceOptions options, Precision precision) {
    return check(
        cases,
        options.withPrecision(precision),
        (each, device) ->
            each.check(device, Tolerances.reference(precision), Tolerances.of(each, precision)));
  }

  private static boolean check(
      List<DeviceCase> cases, DeviceOptions options, BiConsumer<DeviceCase, Backend> check) {
    List<String> failures = new ArrayList<>();
    try (Device device = Device.open(options)) {
      for (DeviceCase each : cases) {
        try {
          check.accept(each, Backend.of(device));
        } catch (AssertionError e) {
          failures.add(e.getMessage());
        } catch (RuntimeException e) {
          failures.add(each + ": " + e);
        }
      }
      System.out.printf(
          "- %s in %s: %d of %d agree with the reference (%s).%n",
          device.name(),
          options.precision(),
          cases.size() - failures.size(),
          cases.size(),
          device.description());
      failures.forEach(failure -> System.out.println("  - " + failure));
      return failures.isEmpty() && options.name().startsWith(device.name());
    }
  }
}
