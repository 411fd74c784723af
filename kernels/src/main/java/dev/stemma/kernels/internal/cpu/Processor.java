package dev.stemma.kernels.internal.cpu;

import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;

/** The processor's maker, on which the best size of a cache block depends. */
final class Processor {
  /** False where Linux does not say. */
  static final boolean INTEL = description().contains("GenuineIntel");

  private Processor() {}

  private static String description() {
    try (InputStream in = new FileInputStream("/proc/cpuinfo")) {
      return new String(in.readNBytes(256), StandardCharsets.US_ASCII);
    } catch (IOException e) {
      return "";
    }
  }
}
