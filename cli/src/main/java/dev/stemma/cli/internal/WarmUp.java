package dev.stemma.cli.internal;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.stemma.tensor.Device;
import dev.stemma.tensor.DeviceOptions;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** Uses the time in which the arguments are read to write the CPU's kernels and to set up JSON. */
public final class WarmUp {
  private static final Set<String> COMMANDS =
      Set.of("parse", "search", "extract", "serve", "vectors", "classify", "entities", "embed");

  private record Sample(List<Integer> items) {}

  private WarmUp() {}

  /** Only a program that owns the JVM should, since the threads are not waited for. */
  public static void start(String[] arguments) {
    if (arguments.length > 0 && COMMANDS.contains(arguments[0])) {
      if (Stream.of(arguments).noneMatch(argument -> argument.startsWith("--device"))) {
        start(() -> Device.open(DeviceOptions.defaults().withName("cpu").withThreads(1)).close());
      }
      start(() -> new ObjectMapper().convertValue(Map.of("items", List.of(1)), Sample.class));
    }
  }

  /** The command meets any failure again, and reports it then. */
  private static void start(Runnable work) {
    Thread.ofPlatform()
        .daemon()
        .name("stemma-warm-up")
        .uncaughtExceptionHandler((_, _) -> {})
        .start(work);
  }
}
