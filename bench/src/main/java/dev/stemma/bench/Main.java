package dev.stemma.bench;

import dev.stemma.bench.suites.Suite;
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
    CommandLine bench = new CommandLine(new Main());
    for (Suite suite : Suite.values()) {
      CommandLine command = new CommandLine(new SuiteCommand(suite));
      command.getCommandSpec().usageMessage().description(suite.title() + ".");
      bench.addSubcommand(suite.toString(), command);
    }
    CommandLine.getCommandMethods(Studies.class, null).forEach(bench::addSubcommand);
    return bench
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
