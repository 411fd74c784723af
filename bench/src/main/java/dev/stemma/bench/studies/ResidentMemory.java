package dev.stemma.bench.studies;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** A process's memory in MiB, or zero if it has ended or there is no /proc to ask. */
public final class ResidentMemory {
  private ResidentMemory() {}

  public static double now(long pid) {
    return mebibytes(pid, "VmRSS");
  }

  static double peak(long pid) {
    return mebibytes(pid, "VmHWM");
  }

  private static double mebibytes(long pid, String field) {
    try {
      return Files.readAllLines(Path.of("/proc", Long.toString(pid), "status")).stream()
          .filter(line -> line.startsWith(field))
          .mapToDouble(line -> Double.parseDouble(line.replaceAll("\\D", "")) / 1024)
          .sum();
    } catch (IOException _) {
      return 0;
    }
  }
}
