package dev.stemma.bench;

import dev.stemma.bench.suites.Suite;
import dev.stemma.bench.suites.SuiteRunner;
import java.util.Locale;
import java.util.concurrent.Callable;
import java.util.regex.Pattern;
import org.openjdk.jmh.runner.RunnerException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The commands that run a suite on JMH. */
abstract class SuiteCommand implements Callable<Integer> {
  private final Suite suite;

  @Mixin Options options;

  @Option(names = "--only", paramLabel = "REGEX", description = "The cases whose names match.")
  Pattern only = Pattern.compile("");

  @Option(
      names = "--forks",
      paramLabel = "N",
      converter = Options.Positive.class,
      description = "Run each case in N fresh JVMs, not all in this one.")
  int forks;

  SuiteCommand(Suite suite) {
    this.suite = suite;
  }

  @Override
  public Integer call() throws RunnerException {
    SuiteRunner runner = new SuiteRunner(options.settings(), options.measurement(), forks);
    options.publish(
        suite.name().toLowerCase(Locale.ROOT), runner.run(suite, options.machine(), only));
    return 0;
  }

  @Command(name = "operations", description = "Every device operation, as a share of its limit.")
  static final class Operations extends SuiteCommand {
    Operations() {
      super(Suite.OPERATIONS);
    }
  }

  @Command(name = "gemm", description = "BERT-base's matrix products in all three transposes.")
  static final class Gemm extends SuiteCommand {
    Gemm() {
      super(Suite.GEMM);
    }
  }

  @Command(name = "ladder", description = "One product, from naive to threaded.")
  static final class Ladder extends SuiteCommand {
    Ladder() {
      super(Suite.LADDER);
    }
  }

  @Command(name = "text", description = "Tokenizers and tree algorithms.")
  static final class Text extends SuiteCommand {
    Text() {
      super(Suite.TEXT);
    }
  }
}
