package dev.stemma.bench;

import dev.stemma.bench.report.BenchReport;
import dev.stemma.bench.studies.CommandStudies;
import dev.stemma.bench.studies.TrainingStudies;
import dev.stemma.transformer.internal.hub.Hub;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** The commands that each answer one question about the whole parser. */
abstract class StudyCommand implements Callable<Integer> {
  @Mixin Options options;
  @Spec CommandSpec spec;

  abstract BenchReport study();

  boolean holds(BenchReport report) {
    return true;
  }

  /** Fetches the model to study and returns its name, so that a misspelt one is refused at once. */
  String fetchModel() {
    Hub.fromEnvironment().resolve(options.encoder);
    return options.settings().encoderName();
  }

  @Override
  public Integer call() {
    String model = fetchModel();
    BenchReport report = study();
    options.publish(spec.name() + "-" + model, report);
    return holds(report) ? 0 : 1;
  }

  TrainingStudies training() {
    return new TrainingStudies(options.settings(), options.machine());
  }

  CommandStudies command() {
    return new CommandStudies(options.settings(), options.machine());
  }

  @Command(name = "scale", description = "The bundled model on ten times the text.")
  static final class Scale extends StudyCommand {
    @Override
    String fetchModel() {
      return "bundled";
    }

    @Override
    BenchReport study() {
      return command().scale();
    }
  }

  @Command(name = "worst-case", description = "The bundled model's memory on the hardest input.")
  static final class WorstCase extends StudyCommand {
    @Override
    String fetchModel() {
      return "bundled";
    }

    @Override
    BenchReport study() {
      return command().worstCase();
    }
  }

  @Command(name = "stage-one", description = "Stage one's memory for ten times the data.")
  static final class StageOne extends StudyCommand {
    @Override
    BenchReport study() {
      return command().stageOne();
    }
  }

  @Command(name = "memory", description = "Peak resident memory in training.")
  static final class PeakMemory extends StudyCommand {
    @Override
    BenchReport study() {
      return command().trainingMemory();
    }
  }

  @Command(name = "allocations", description = "Tensor allocations of cold and of warm steps.")
  static final class Allocations extends StudyCommand {
    @Option(
        names = "--steps",
        paramLabel = "N",
        converter = Options.Positive.class,
        description = "Of each kind. Default: 15.")
    @Nullable Integer steps;

    @Override
    BenchReport study() {
      return training().allocations(options.choose(steps, 15, 2));
    }
  }

  @Command(name = "losses", description = "A loss curve beside the CPU's. Fails if they part.")
  static final class LossCurves extends StudyCommand {
    @Option(
        names = "--steps",
        paramLabel = "N",
        converter = Options.Positive.class,
        description = "Default: 20.")
    @Nullable Integer steps;

    @Override
    BenchReport study() {
      return training().losses(options.choose(steps, 20, 3));
    }

    @Override
    boolean holds(BenchReport report) {
      return report.rows().stream()
          .allMatch(row -> Math.abs(row.ratio() - 1) <= TrainingStudies.LOSS_TOLERANCE);
    }
  }
}
