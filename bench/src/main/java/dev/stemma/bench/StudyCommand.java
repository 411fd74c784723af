package dev.stemma.bench;

import dev.stemma.bench.report.BenchReport;
import dev.stemma.bench.studies.CommandStudies;
import dev.stemma.bench.studies.SpeedStudies;
import dev.stemma.bench.studies.TrainingStudies;
import dev.stemma.transformer.internal.hub.Hub;
import java.io.IOException;
import java.nio.file.Path;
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
  public Integer call() throws IOException {
    String model = fetchModel();
    BenchReport report = study();
    options.publish(spec.name() + "-" + model, report);
    return holds(report) ? 0 : 1;
  }

  SpeedStudies speed() {
    return new SpeedStudies(options.settings(), options.measurement(), options.machine());
  }

  TrainingStudies training() {
    return new TrainingStudies(options.settings(), options.machine());
  }

  CommandStudies command() {
    return new CommandStudies(
        Path.of(System.getenv().getOrDefault("STEMMA_COMMAND", "bin/stemma")),
        options.settings(),
        options.measurement(),
        options.machine());
  }

  @Command(name = "raw-text", description = "The bundled model's start, memory and segmenter.")
  static final class BundledText extends StudyCommand {
    @Override
    String fetchModel() {
      return "bundled";
    }

    @Override
    BenchReport study() {
      return command().rawText();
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

  @Command(name = "threads", description = "All the threads against one.")
  static final class Threads extends StudyCommand {
    @Override
    BenchReport study() {
      return speed().threads();
    }
  }

  @Command(name = "scale", description = "Time and memory for ten times the input.")
  static final class Scale extends StudyCommand {
    @Override
    BenchReport study() {
      return speed().scale();
    }
  }

  @Command(name = "no-flags", description = "Parsing with no JVM flag, against the launcher's.")
  static final class NoFlags extends StudyCommand {
    @Override
    BenchReport study() {
      return speed().withoutFlags();
    }
  }

  @Command(name = "tokenizing", description = "Tokenizing's share of a parse.")
  static final class Tokenizing extends StudyCommand {
    @Override
    BenchReport study() {
      return speed().tokenizing();
    }
  }

  @Command(name = "memory", description = "Peak resident memory in training.")
  static final class PeakMemory extends StudyCommand {
    @Override
    BenchReport study() {
      return training().memory();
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
