package dev.stemma.cli.internal;

import dev.stemma.tensor.Device;
import dev.stemma.tensor.spi.DeviceProvider;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** {@code stemma doctor}. */
@Command(
    name = "doctor",
    description = "Shows the JDK and the device in use, and why any other was passed over.")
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
