package dev.stemma.bench;

import dev.stemma.tensor.InvalidInputException;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ScopeType;

/** The bench command. */
@Command(
    name = "bench",
    description = "Stemma's benchmarks. Each prints a table, and writes it with JSON and a chart.",
    sortOptions = false,
    subcommands = {
      TableCommand.class,
      LimitsCommand.class,
      SuiteCommand.Operations.class,
      SuiteCommand.Gemm.class,
      SuiteCommand.Ladder.class,
      SuiteCommand.Text.class,
      StudyCommand.Scale.class,
      StudyCommand.WorstCase.class,
      StudyCommand.StageOne.class,
      StudyCommand.PeakMemory.class,
      StudyCommand.Allocations.class,
      StudyCommand.LossCurves.class,
      GpuCountsCommand.class,
      ServeLoadCommand.class,
      KitInputsCommand.class
    })
public final class Main {
  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      scope = ScopeType.INHERIT,
      description = "Show this help.")
  boolean help;

  private Main() {}

  public static void main(String[] arguments) {
    System.exit(run(arguments));
  }

  static int run(String... arguments) {
    // JMH has one lock for the whole machine, which would make a test and a benchmark fail each
    // other.
    System.setProperty("jmh.ignoreLock", "true");
    return new CommandLine(new Main())
        .setCaseInsensitiveEnumValuesAllowed(true)
        .setExecutionExceptionHandler(
            (failure, command, _) -> {
              InvalidInputException mistake = mistakeIn(failure);
              if (mistake == null) {
                throw failure;
              }
              command.getErr().println("bench: " + mistake.getMessage());
              return 2;
            })
        .execute(arguments);
  }

  /** JMH hands on a case's failure as one that is suppressed by a cause. */
  private static @Nullable InvalidInputException mistakeIn(Throwable failure) {
    if (failure instanceof InvalidInputException mistake) {
      return mistake;
    }
    return Stream.concat(Stream.ofNullable(failure.getCause()), Stream.of(failure.getSuppressed()))
        .map(Main::mistakeIn)
        .filter(Objects::nonNull)
        .findFirst()
        .orElse(null);
  }
}
