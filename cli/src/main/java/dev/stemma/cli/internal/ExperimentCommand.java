package dev.stemma.cli.internal;

import dev.stemma.tensor.ProcessGroup;
import dev.stemma.train.Experiment;
import java.nio.file.Path;
import java.util.function.Consumer;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code stemma experiment}. */
@Command(
    name = "experiment",
    description =
        "Trains and scores a grid of parsers, and writes a report. Run it again to resume.",
    sortOptions = false,
    abbreviateSynopsis = true)
final class ExperimentCommand implements Runnable {
  private final Streams streams;

  @Parameters(paramLabel = "SPEC", description = "The grid, in JSON.")
  private Path specFile;

  @Option(
      names = "--out",
      required = true,
      paramLabel = "DIR",
      description = "For the runs and the report.")
  private Path out;

  @Option(names = "--dry-run", description = "Check the spec, print its cost, and stop.")
  private boolean dryRun;

  @Mixin private DeviceFlags device;

  ExperimentCommand(Streams streams) {
    this.streams = streams;
  }

  @Override
  public void run() {
    device.use(
        streams,
        opened -> {
          try (StatusLine status = new StatusLine(streams)) {
            Experiment experiment = Experiment.plan(opened, specFile, System.getenv(), out);
            Consumer<String> say = ProcessGroup.world().rank() == 0 ? status::print : _ -> {};
            say.accept(experiment.cost());
            if (!dryRun) {
              say.accept("The report is " + experiment.run(new TrainingDisplay(status)));
            }
          }
        });
  }
}
