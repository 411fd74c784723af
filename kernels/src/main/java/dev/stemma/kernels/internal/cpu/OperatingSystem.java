package dev.stemma.kernels.internal.cpu;

import java.lang.foreign.ValueLayout;

/** The systems whose pages, libraries and calling conventions the device knows, in 64 bits. */
public enum OperatingSystem {
  LINUX,
  MAC,
  WINDOWS,
  OTHER;

  public static final OperatingSystem CURRENT = detect(System.getProperty("os.name"));

  private static OperatingSystem detect(String name) {
    if (ValueLayout.ADDRESS.byteSize() != Long.BYTES) {
      return OTHER;
    }
    return switch (name.split(" ", 2)[0]) {
      case "Linux" -> LINUX;
      case "Mac" -> MAC;
      case "Windows" -> WINDOWS;
      default -> OTHER;
    };
  }
}
