package dev.stemma.bench.studies;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.stemma.bench.suites.MeasurementOptions;
import dev.stemma.bench.suites.Settings;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * One piece of work in a JVM of its own, so that the process's memory is that work's alone.
 *
 * @param peakMebibytes resident, as is the last; zero where there is no /proc to ask
 */
public record Probe(double words, double seconds, double peakMebibytes, double lastMebibytes) {
  /** What the other JVM is told, as its one argument. */
  record Task(Settings settings, boolean training, long warmUpMillis, Path input, Path other) {}

  /** Parses one file until the code is compiled, and then times another. */
  static Probe parse(
      Settings settings, MeasurementOptions measurement, boolean flags, Path warmUp, Path input) {
    return launch(new Task(settings, false, measurement.warmUp().toMillis(), input, warmUp), flags);
  }

  /** Trains for one epoch as the stemma command does, with a checkpoint and a dev score. */
  static Probe train(Settings settings, Path treebank, Path out) {
    return launch(new Task(settings, true, 0, treebank, out), true);
  }

  private static Probe launch(Task task, boolean flags) {
    ObjectMapper json = new ObjectMapper();
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    ManagementFactory.getRuntimeMXBean().getInputArguments().stream()
        .filter(_ -> flags)
        .forEach(command::add);
    command.addAll(
        List.of("-cp", System.getProperty("java.class.path"), ProbeMain.class.getName()));
    try {
      command.add(json.writeValueAsString(task));
      Process process =
          new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.INHERIT).start();
      byte[] reply = process.getInputStream().readAllBytes();
      int status = process.onExit().join().exitValue();
      if (status != 0) {
        throw new IllegalStateException("The measured JVM ended with status " + status);
      }
      return json.readValue(reply, Probe.class);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
