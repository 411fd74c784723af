package dev.stemma.bench.suites;

import dev.stemma.bench.report.BenchReport;
import dev.stemma.bench.report.ChartSeries;
import dev.stemma.bench.report.Machine;
import dev.stemma.bench.report.ReportRow;
import dev.stemma.tensor.Device;
import dev.stemma.tensor.InvalidInputException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.openjdk.jmh.results.IterationResult;
import org.openjdk.jmh.results.RunResult;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.TimeValue;
import org.openjdk.jmh.runner.options.VerboseMode;

/**
 * Has JMH time a suite's cases, one after the other.
 *
 * @param forks JVMs for each case. With none, all cases share this JVM's compiled code, as the
 *     operations of a real step do
 */
public record SuiteRunner(Settings settings, MeasurementOptions measurement, int forks) {
  /** Times the cases whose names match. */
  public BenchReport run(Suite suite, Machine machine, Pattern only) throws RunnerException {
    List<Case> cases = suite.cases(settings);
    List<ReportRow> rows = new ArrayList<>();
    // While one device stays open, a GPU's context is not made anew for each case.
    try (Device _ = settings.open()) {
      for (int i = 0; i < cases.size(); i++) {
        if (only.matcher(cases.get(i).name()).find()) {
          rows.add(row(cases.get(i), time(suite, i)));
          System.err.println("  " + rows.getLast().summary());
        }
      }
    }
    if (rows.isEmpty()) {
      throw new InvalidInputException(
          "No case matches '%s'. There are: %s"
              .formatted(only, cases.stream().map(Case::name).collect(Collectors.joining("; "))));
    }
    return new BenchReport(suite.title(), machine, rows, List.of(suite.note(settings)));
  }

  private List<IterationResult> time(Suite suite, int index) throws RunnerException {
    var options =
        new OptionsBuilder()
            .include(CaseBenchmark.class.getName())
            .param("suite", suite.name())
            .param("index", String.valueOf(index))
            .param("device", settings.device())
            .param("precision", settings.precision().name())
            .param("threads", String.valueOf(settings.threads()))
            .param("encoder", settings.encoder())
            .param("treebank", settings.treebank().toString())
            .param("batchWords", String.valueOf(settings.batchWords()))
            .param("warmUpMillis", String.valueOf(measurement.warmUp().toMillis()))
            .warmupIterations(1)
            .warmupTime(TimeValue.milliseconds(measurement.round().toMillis() / 2))
            .measurementIterations(measurement.rounds())
            .measurementTime(TimeValue.milliseconds(measurement.round().toMillis()))
            .forks(forks)
            .shouldFailOnError(true)
            .verbosity(VerboseMode.SILENT);
    RunResult result = new Runner(options.build()).runSingle();
    return result.getBenchmarkResults().stream()
        .flatMap(fork -> fork.getIterationResults().stream())
        .toList();
  }

  private static ReportRow row(Case timed, List<IterationResult> rounds) {
    Measure measure = timed.measure();
    var rates =
        new ChartSeries(timed.name(), measure.unit, rounds.stream().map(r -> rate(r)).toList());
    if (measure.limit == null) {
      return ReportRow.alone(rates);
    }
    List<Double> limits = rounds.stream().map(round -> counter(round, "limit")).toList();
    return ReportRow.shareOf(rates, new ChartSeries(measure.limit, measure.unit, limits));
  }

  private static double rate(IterationResult round) {
    double deviceMillis = counter(round, "deviceMillis");
    double seconds =
        deviceMillis > 0
            ? deviceMillis / 1000
            : counter(round, "invocations") / round.getPrimaryResult().getScore();
    return counter(round, "amount") / seconds;
  }

  private static double counter(IterationResult round, String name) {
    return Objects.requireNonNull(round.getSecondaryResults().get(name), name).getScore();
  }
}
