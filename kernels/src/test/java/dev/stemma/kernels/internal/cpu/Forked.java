package dev.stemma.kernels.internal.cpu;

import com.sun.management.ThreadMXBean;
import dev.stemma.kernels.DeviceCase;
import dev.stemma.kernels.DeviceCases;
import dev.stemma.tensor.DeviceOptions;
import dev.stemma.tensor.Scope;
import dev.stemma.tensor.spi.Backend;
import dev.stemma.tensor.spi.DeviceProvider;
import java.lang.management.ManagementFactory;
import java.util.Arrays;
import java.util.List;

/** What {@link OtherJvmsTest} runs under other options of the JVM. */
final class Forked {
  /** Enough for the closures of one step, and for no kernel that boxes its vectors. */
  private static final long LITTLE_HEAP = 8_192;

  private Forked() {}

  public static void main(String[] checks) {
    try (Backend device = new CpuProvider().open(DeviceOptions.defaults().withThreads(1))) {
      System.out.println(device.description());
      for (String check : checks) {
        switch (check) {
          case "warm" -> warmUp(device);
          case "small" -> check(device, DeviceCases.small());
          case "large" -> check(device, DeviceCases.large());
          default -> throw new IllegalArgumentException(check);
        }
      }
    } catch (DeviceProvider.Unavailable e) {
      System.out.println("Unavailable: " + e.getMessage());
    }
  }

  private static void check(Backend device, List<DeviceCase> cases) {
    cases.forEach(c -> c.check(device, DeviceCases.FP32_TOLERANCE));
  }

  /** Steps until no vector is an object any more, and compares with the interpreted first step. */
  private static void warmUp(Backend device) {
    ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    try (Scope scope = device.scope()) {
      Layer layer = new Layer(device, scope);
      layer.step();
      Object[] interpreted = layer.cells();
      long allocations = device.pool().allocations();
      long heap = Long.MAX_VALUE;
      for (int step = 0; step < 2_000 && heap > LITTLE_HEAP; step++) {
        long before = threads.getCurrentThreadAllocatedBytes();
        layer.step();
        heap = threads.getCurrentThreadAllocatedBytes() - before;
      }
      require(heap <= LITTLE_HEAP, "A warm step allocates " + heap + " bytes of heap");
      require(device.pool().allocations() == allocations, "A warm step allocates tensor memory");
      require(Arrays.deepEquals(layer.cells(), interpreted), "Compiled code gives other bits");
    }
  }

  private static void require(boolean condition, String otherwise) {
    if (!condition) {
      throw new AssertionError(otherwise);
    }
  }
}
