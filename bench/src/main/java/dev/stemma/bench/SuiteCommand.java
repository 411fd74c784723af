package dev.stemma.bench;

import dev.stemma.bench.suites.Suite;
import dev.stemma.bench.suites.SuiteRunner;
import java.util.concurrent.Callable;
import java.util.regex.Pattern;
import org.openjdk.jmh.runner.RunnerException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Runs a suite on JMH. */
@Command
final class SuiteCommand implements Callable<Integer> {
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
    options.publish(suite.toString(), runner.run(suite, options.machine(), only));
    return 0;
  }
}
