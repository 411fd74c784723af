package dev.stemma.kernels.internal.cpu;

import com.sun.management.HotSpotDiagnosticMXBean;
import dev.stemma.kernels.internal.cpu.x86.Bf16Kernels;
import dev.stemma.tensor.DeviceOptions;
import dev.stemma.tensor.spi.Backend;
import dev.stemma.tensor.spi.DeviceProvider;
import java.lang.management.ManagementFactory;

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
    if (!hasModule("jdk.incubator.vector")) {
      throw new Unavailable(
          "the Vector API is off. For full speed, start Java with --add-modules jdk.incubator.vector.");
    }
    // The Vector API would then compute each multiply-add with BigDecimal.
    if (jvmOption("UseFMA").equals("false")) {
      throw new Unavailable(
          "fused multiply-add is off. For full speed, use a processor or virtual machine with FMA.");
    }
    try {
      return new CpuDevice(
          options.threads(),
          options.precision() == DeviceOptions.Precision.BF16 && Bf16Kernels.available());
    } catch (ExceptionInInitializerError | NoClassDefFoundError e) {
      throw new Unavailable(
          "native access is denied. For full speed, start Java with --enable-native-access=ALL-UNNAMED.");
    }
  }

  private static boolean hasModule(String name) {
    return ModuleLayer.boot().findModule(name).isPresent();
  }

  /** The value of one of HotSpot's options, or nothing on a JVM that does not tell. */
  private static String jvmOption(String name) {
    if (!hasModule("jdk.management")) {
      return "";
    }
    try {
      HotSpotDiagnosticMXBean jvm =
          ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class);
      return jvm == null ? "" : jvm.getVMOption(name).getValue();
    } catch (IllegalArgumentException unknown) {
      return "";
    }
  }
}
