package dev.stemma.cli.internal;

import dev.stemma.tensor.Device;
import dev.stemma.tensor.DeviceOptions.Precision;
import dev.stemma.tensor.spi.DeviceProvider;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** {@code stemma doctor}. */
@Command(
    name = "doctor",
    description =
        "Shows the JDK and the devices, and checks and times a product in each precision.")
final class DoctorCommand implements Runnable {
  private final Streams streams;

  @Mixin private DeviceFlags device;

  DoctorCommand(Streams streams) {
    this.streams = streams;
  }

  @Override
  public void run() {
    streams.printLine(row("stemma", Stemma.version()));
    streams.printLine(row("JDK", properties("java.vendor", "java.runtime.version", "java.home")));
    streams.printLine(row("system", properties("os.name", "os.arch")));
    for (DeviceProvider provider : DeviceProvider.all()) {
      streams.printLine(row(provider.name(), condition(provider)));
    }
    device.use(streams, opened -> streams.printLine(row("in use", opened.name())));
    Precision named = device.options().precision();
    for (Precision precision :
        List.of(Precision.FP32, Precision.BF16, Precision.INT16, Precision.INT8, Precision.INT7)) {
      if (named == Precision.AUTO || named == precision) {
        streams.printLine(row(precision.toString(), trial(precision)));
      }
    }
  }

  /** The description says what a device multiplies in, where it lacks the precision. */
  private String trial(Precision precision) {
    try (Device opened = Device.open(device.options().withPrecision(precision))) {
      ProductTrial trial = ProductTrial.on(opened);
      return "%s (error %.0e), %.1f GOP/s: %s"
          .formatted(
              trial.error()
                      < (precision == Precision.FP32
                          ? 1e-5
                          : precision == Precision.INT7 ? 4e-2 : 2e-2)
                  ? "right"
                  : "WRONG",
              trial.error(),
              trial.operationsPerSecond() / 1e9,
              opened.description());
    }
  }

  private String condition(DeviceProvider provider) {
    try (Device opened = provider.open(device.options())) {
      return opened.description();
    } catch (DeviceProvider.Unavailable e) {
      return "not usable: " + e.getMessage();
    }
  }

  private static String properties(String... names) {
    return Stream.of(names).map(System::getProperty).collect(Collectors.joining(", "));
  }

  private static String row(String name, String value) {
    return "%-8s%s".formatted(name, value);
  }
}
