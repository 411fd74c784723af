package dev.stemma.cli.internal;

import dev.stemma.tensor.Device;
import dev.stemma.tensor.DeviceOptions;
import dev.stemma.tensor.Profile;
import java.util.Iterator;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The flags of every command that computes. */
final class DeviceFlags {
  @Option(
      names = "--device",
      paramLabel = "NAME",
      completionCandidates = DeviceNames.class,
      description = "auto (default), cpu, cuda, or cuda:N for card N.")
  private String device = "auto";

  @Option(names = "--threads", paramLabel = "N", description = "CPU threads (default: all cores).")
  private @Nullable Integer threads;

  @Option(
      names = "--precision",
      paramLabel = "NAME",
      description =
          "The arithmetic of matrix products: auto (default), fp32, bf16, int16, int8 or int7.")
  private DeviceOptions.Precision precision = DeviceOptions.Precision.AUTO;

  @Option(names = "--profile", description = "Print the time taken by each operation.")
  private boolean profile;

  static final class DeviceNames implements Iterable<String> {
    @Override
    public Iterator<String> iterator() {
      return List.of("auto", "cpu", "cuda").iterator();
    }
  }

  DeviceOptions options() {
    DeviceOptions options = DeviceOptions.defaults().withName(device).withPrecision(precision);
    return threads == null ? options : options.withThreads(threads);
  }

  /** Opens the device for some work. */
  void use(Streams streams, Consumer<Device> work) {
    try (Device opened = Device.open(options())) {
      if (profile) {
        Profile times = new Profile(opened);
        work.accept(times.device());
        times.report().forEach(streams.err()::println);
      } else {
        work.accept(opened);
      }
    }
  }
}
