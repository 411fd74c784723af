package dev.stemma.kernels.internal.cpu;

import com.sun.management.HotSpotDiagnosticMXBean;
import java.lang.management.ManagementFactory;

/** HotSpot's options. */
final class JvmOptions {
  private JvmOptions() {}

  /** An option's value, or nothing on a JVM that does not tell. */
  static String get(String name) {
    if (ModuleLayer.boot().findModule("jdk.management").isEmpty()) {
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
