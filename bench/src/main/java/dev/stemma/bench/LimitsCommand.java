package dev.stemma.bench;

import dev.stemma.bench.limits.Limit;
import dev.stemma.bench.limits.MachineLimits;
import dev.stemma.bench.report.BenchReport;
import dev.stemma.bench.report.ChartSeries;
import dev.stemma.bench.report.Machine;
import dev.stemma.bench.report.ReportRow;
import dev.stemma.bench.suites.MeasurementOptions;
import dev.stemma.tensor.Device;
import dev.stemma.tensor.Scope;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(name = "limits", description = "The arithmetic peak and the memory bandwidth.")
final class LimitsCommand implements Callable<Integer> {
  @Mixin Options options;

  @Override
  public Integer call() {
    int threads = options.threads;
    List<ReportRow> rows = new ArrayList<>();
    try (Device device = options.settings().open();
        Scope scope = device.lastingScope()) {
      rows.add(measure("peak", "GFLOP/s", MachineLimits.arithmetic(scope, threads)));
      if (!options.settings().onGpu()) {
        rows.add(
            measure("peak of one thread", "GFLOP/s", MachineLimits.peak(options.precision, 1)));
      }
      for (int mebibytes : options.quick ? List.of(1) : List.of(1, 16, 512)) {
        Limit limit = MachineLimits.memory(scope, threads, (long) mebibytes << 20);
        rows.add(measure("bandwidth over " + mebibytes + " MiB", "GB/s", limit));
      }
      options.publish("limits", new BenchReport("Limits", Machine.of(device), rows, List.of()));
    }
    return 0;
  }

  private ReportRow measure(String name, String unit, Limit limit) {
    MeasurementOptions measurement = options.measurement();
    measurement.warmLimit(limit);
    List<Double> rounds =
        Stream.generate(() -> measurement.measure(limit)).limit(measurement.rounds()).toList();
    return ReportRow.alone(new ChartSeries(name, unit, rounds));
  }
}
