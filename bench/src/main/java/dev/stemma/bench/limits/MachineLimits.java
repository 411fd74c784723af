package dev.stemma.bench.limits;

import dev.stemma.kernels.internal.EventTimer;
import dev.stemma.kernels.internal.cpu.KernelChoice;
import dev.stemma.kernels.internal.cpu.generated.GeneratedKernels;
import dev.stemma.tensor.DeviceOptions.Precision;
import dev.stemma.tensor.Scope;
import dev.stemma.tensor.Tensor;
import dev.stemma.tensor.spi.Backend;
import dev.stemma.tensor.spi.DeviceProvider;
import dev.stemma.tensor.spi.Unary;
import java.util.function.DoubleSupplier;
import java.util.stream.IntStream;

/** A device's two limits. A GPU's are its own best: a large square product, and a plain copy. */
public final class MachineLimits {
  private static final int SQUARE = 4096;
  private static final int CALLS = 10;

  private MachineLimits() {}

  public static Limit arithmetic(Scope scope, int threads) {
    Backend device = Backend.of(scope.device());
    if (!(device instanceof EventTimer timer)) {
      return peak(device.precision(), threads);
    }
    Tensor a = scope.filled(0.5f, SQUARE, SQUARE);
    Tensor c = scope.empty(SQUARE, SQUARE);
    return timed(timer, 2 * Math.pow(SQUARE, 3), () -> device.matmul(a, false, a, true, c, false));
  }

  /** The CPU's, for the instruction that the device's products use. */
  public static Limit peak(Precision precision, int threads) {
    try {
      if (KernelChoice.kernels() instanceof GeneratedKernels kernels) {
        DoubleSupplier loop = kernels.peak(precision);
        return duration -> Cores.rate(threads, duration, _ -> loop.getAsDouble());
      }
      return new FmaPeak(threads);
    } catch (DeviceProvider.Unavailable e) {
      throw new IllegalStateException(
          "This processor has no peak to measure: " + e.getMessage(), e);
    }
  }

  /** The bandwidth with so many bytes in use. */
  public static Limit memory(Scope scope, int threads, long bytes) {
    Backend device = Backend.of(scope.device());
    if (!(device instanceof EventTimer timer)) {
      return new Bandwidth(threads, bytes);
    }
    Tensor from = scope.filled(1, Math.toIntExact(bytes / 2 / Float.BYTES));
    Tensor to = scope.empty(from.shape());
    return timed(timer, (double) bytes, () -> device.unary(Unary.IDENTITY, from, to));
  }

  private static Limit timed(EventTimer timer, double amount, Runnable call) {
    return duration -> {
      double millis = 0;
      long calls = 0;
      do {
        millis += timer.elapsedMillis(() -> IntStream.range(0, CALLS).forEach(_ -> call.run()));
        calls += CALLS;
      } while (millis < (double) duration.toMillis());
      return amount * (double) calls / (millis * 1e6);
    };
  }
}
