package dev.stemma.bench.suites;

import dev.stemma.tensor.Device;
import dev.stemma.tensor.DeviceOptions;
import dev.stemma.tensor.DeviceOptions.Precision;
import dev.stemma.tensor.InvalidInputException;
import dev.stemma.tensor.spi.Backend;
import java.nio.file.Path;

/**
 * What a case runs on.
 *
 * @param encoder a hub name or a folder
 * @param batchWords the size of a training batch
 */
public record Settings(
    String device,
    Precision precision,
    int threads,
    String encoder,
    Path treebank,
    int batchWords) {
  /** Opens the device, and refuses the stand-in that a user would get for it. */
  public Backend open() {
    Device opened = Device.open(options());
    if (!opened.name().equals(onGpu() ? "cuda" : device)) {
      opened.close();
      throw new InvalidInputException(
          "Asked for the %s device and got %s. Name cpu, cuda or reference; bin/stemma doctor says which work."
              .formatted(device, opened.name()));
    }
    return Backend.of(opened);
  }

  public DeviceOptions options() {
    return DeviceOptions.defaults().withName(device).withPrecision(precision).withThreads(threads);
  }

  public Settings withThreads(int count) {
    return new Settings(device, precision, count, encoder, treebank, batchWords);
  }

  public Settings withPrecision(Precision other) {
    return new Settings(device, other, threads, encoder, treebank, batchWords);
  }

  public Settings withDevice(String name) {
    return new Settings(name, precision, threads, encoder, treebank, batchWords);
  }

  public boolean onGpu() {
    return device.startsWith("cuda");
  }

  /** As by {@code bin/bench --avx2}. */
  public static boolean heldToAvx2() {
    return "avx2".equals(System.getProperty("stemma.cpu"));
  }

  public String encoderName() {
    return shortName(encoder);
  }

  /** An encoder's name without its owner or its folder. */
  public static String shortName(String encoder) {
    return String.valueOf(Path.of(encoder).toAbsolutePath().normalize().getFileName());
  }
}
