package dev.stemma.bench;

import dev.stemma.bench.race.Peers;
import dev.stemma.bench.race.Table;
import dev.stemma.bench.race.Table.Subject;
import dev.stemma.bench.suites.MeasurementOptions;
import dev.stemma.bench.suites.Settings;
import dev.stemma.bench.table.Subjects;
import dev.stemma.tensor.InvalidInputException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

@Command(
    name = "table",
    description = "All that a user can call, against the fastest peer. The worst ratio is first.")
final class TableCommand implements Callable<Integer> {
  private static final String BASE = "google-bert/bert-base-cased";

  @Mixin Options options;
  @Spec CommandSpec spec;

  @Option(names = "--only", paramLabel = "REGEX", description = "The subjects whose names match.")
  Pattern only = Pattern.compile("");

  @Option(
      names = "--headline",
      description = "Parsing, training, embedding, raw text and the start.")
  boolean headline;

  @Option(
      names = "--peers",
      paramLabel = "REGEX",
      description =
          "The peers whose names match. Default: all, less on a CPU those made for a GPU.")
  @Nullable Pattern peers;

  @Option(
      names = "--baseline",
      paramLabel = "FILE",
      description = "Another release's stemma script, to race the start against.")
  @Nullable Path baseline;

  @Option(names = "--cpu-time", description = "One thread, by its CPU time: for a busy host.")
  boolean cpuTime;

  @Option(
      names = "--peer-seconds",
      paramLabel = "N",
      converter = Options.Positive.class,
      description = "A peer is stopped when one request takes so long. Default: 300.")
  int peerSeconds = 300;

  @Override
  public Integer call() {
    options.threads = cpuTime ? 1 : options.threads;
    Settings settings = options.settings();
    MeasurementOptions measurement = options.measurement();
    List<Subject> subjects = chosen(settings);
    String name = headline ? "headline" : "table";
    Pattern usual = Pattern.compile(settings.onGpu() ? "" : "^(?!packed graph|torch.compile)");
    var rules =
        new Peers.Rules(
            peers == null ? usual : peers,
            cpuTime,
            Duration.ofSeconds(peerSeconds),
            measurement.warmUp());
    try (Peers running = new Peers(settings, rules)) {
      Table table =
          new Table(
              settings,
              measurement,
              options.machine(),
              running,
              report -> options.save(name, report));
      subjects.forEach(table::run);
      options.publish(name, table.report());
      return running.anyFailed() ? 1 : 0;
    }
  }

  private List<Subject> chosen(Settings settings) {
    boolean named = spec.commandLine().getParseResult().hasMatchedOption("--encoder");
    List<String> encoders = named ? List.of(options.encoder) : List.of(options.encoder, BASE);
    List<Subject> all = Subjects.of(settings, encoders, baseline);
    List<Subject> chosen =
        all.stream()
            .filter(s -> only.matcher(s.name()).find() && (!headline || s.isHeadline()))
            .toList();
    if (chosen.isEmpty()) {
      throw new InvalidInputException(
          "No subject matches '%s'. There are: %s"
              .formatted(only, all.stream().map(Subject::name).collect(Collectors.joining("; "))));
    }
    return chosen;
  }
}
