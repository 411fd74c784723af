package dev.stemma.bench;

import dev.stemma.bench.report.BenchReport;
import dev.stemma.bench.studies.CommandStudies;
import dev.stemma.bench.studies.TrainingStudies;
import dev.stemma.transformer.internal.hub.Hub;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The commands that each answer one question about the whole parser. */
final class Studies {
  private Studies() {}

  @Command(name = "scale", description = "The bundled model on ten times the text.")
  static void scale(@Mixin Options options) {
    options.publish("scale-bundled", command(options).scale());
  }

  @Command(name = "worst-case", description = "The bundled model's memory on the hardest input.")
  static void worstCase(@Mixin Options options) {
    options.publish("worst-case-bundled", command(options).worstCase());
  }

  @Command(name = "stage-one", description = "Stage one's memory for ten times the data.")
  static void stageOne(@Mixin Options options) {
    options.publish("stage-one-" + fetchEncoder(options), command(options).stageOne());
  }

  @Command(name = "memory", description = "Peak resident memory in training.")
  static void memory(@Mixin Options options) {
    options.publish("memory-" + fetchEncoder(options), command(options).trainingMemory());
  }

  @Command(name = "allocations", description = "Tensor allocations of cold and of warm steps.")
  static void allocations(@Mixin Options options) {
    int steps = options.choose(null, 15, 2);
    options.publish("allocations-" + fetchEncoder(options), training(options).allocations(steps));
  }

  @Command(name = "losses", description = "A loss curve beside the CPU's. Fails if they part.")
  static int losses(
      @Mixin Options options,
      @Option(
              names = "--steps",
              paramLabel = "N",
              converter = Options.Positive.class,
              description = "Default: 20.")
          Integer steps) {
    String name = "losses-" + fetchEncoder(options);
    BenchReport report = training(options).losses(options.choose(steps, 20, 3));
    options.publish(name, report);
    double tolerance = TrainingStudies.LOSS_TOLERANCE;
    return report.rows().stream().allMatch(row -> Math.abs(row.ratio() - 1) <= tolerance) ? 0 : 1;
  }

  /** Returns its name. A misspelt one is refused before any work. */
  private static String fetchEncoder(Options options) {
    Hub.fromEnvironment().resolve(options.encoder);
    return options.settings().encoderName();
  }

  private static TrainingStudies training(Options options) {
    return new TrainingStudies(options.settings(), options.machine());
  }

  private static CommandStudies command(Options options) {
    return new CommandStudies(options.settings(), options.machine());
  }
}
