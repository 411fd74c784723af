package dev.stemma.bench.studies;

import dev.stemma.bench.suites.Settings;
import dev.stemma.tensor.InvalidInputException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * One run of a command as a user starts it, from the process's start to its end.
 *
 * @param peakMebibytes resident; zero where there is no /proc to ask
 */
public record CommandRun(double seconds, double peakMebibytes) {
  /** The stemma script. */
  public static final String SCRIPT = System.getenv().getOrDefault("STEMMA_COMMAND", "bin/stemma");

  private static final Duration BETWEEN_LOOKS = Duration.ofMillis(50);

  public static List<String> command(String script, Settings settings, Object... arguments) {
    List<String> command = new ArrayList<>(List.of(script));
    Stream.of(arguments).map(String::valueOf).forEach(command::add);
    command.addAll(
        List.of("--device", settings.device(), "--threads", Integer.toString(settings.threads())));
    return command;
  }

  static CommandRun of(Settings settings, Object... arguments) {
    return of(command(SCRIPT, settings, arguments));
  }

  public static CommandRun of(List<String> command) {
    try {
      long start = System.nanoTime();
      Process process =
          new ProcessBuilder(command)
              .redirectOutput(ProcessBuilder.Redirect.DISCARD)
              .redirectError(ProcessBuilder.Redirect.INHERIT)
              .start();
      double peak = 0;
      while (!process.waitFor(BETWEEN_LOOKS)) {
        peak = Math.max(peak, ResidentMemory.peak(process.pid()));
      }
      if (process.exitValue() != 0) {
        throw new InvalidInputException(
            String.join(" ", command) + " ended with status " + process.exitValue() + ".");
      }
      return new CommandRun((double) (System.nanoTime() - start) / 1e9, peak);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IllegalStateException(e);
    }
  }
}
