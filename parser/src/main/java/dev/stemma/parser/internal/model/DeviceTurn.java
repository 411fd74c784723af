package dev.stemma.parser.internal.model;

import dev.stemma.autograd.Step;
import dev.stemma.tensor.Device;
import dev.stemma.tensor.DeviceOptions.Precision;
import dev.stemma.tensor.spi.Autocast;
import java.util.concurrent.Future;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A device does one thread's work at a time, whichever of its models that is for. */
public final class DeviceTurn {
  private static final ThreadLocal<@Nullable Supplier<Future<?>>> URGENT =
      new InheritableThreadLocal<>();

  private DeviceTurn() {}

  /**
   * From now on this thread, and those that it starts, ask for more urgent work before each turn
   * and each layer of the encoder, and leave the device to it until it is done.
   */
  public static void giveWayTo(Supplier<Future<?>> urgent) {
    URGENT.set(urgent);
  }

  static boolean givesWay() {
    return URGENT.get() != null;
  }

  /** A break in a turn. */
  static void giveWay(Step step) {
    Supplier<Future<?>> urgent = URGENT.get();
    if (urgent != null) {
      Device device = step.scope().device();
      synchronized (device) {
        try (Autocast _ = onGpu(device, Precision.FP32)) {
          for (Future<?> work = urgent.get(); !work.isDone(); ) {
            device.wait(1);
          }
        } catch (InterruptedException _) {
          Thread.currentThread().interrupt();
        }
      }
    }
  }

  public static <T> T take(Step step, Supplier<T> work) {
    synchronized (step.scope().device()) {
      giveWay(step);
      try (Autocast _ = onGpu(step.scope().device(), Precision.BF16)) {
        return work.get();
      }
    }
  }

  /** A GPU's attention follows the arithmetic in force. On the CPU, each weight has its own. */
  private static @Nullable Autocast onGpu(Device device, Precision arithmetic) {
    return device.name().equals("cuda") ? Autocast.to(device, arithmetic) : null;
  }
}
