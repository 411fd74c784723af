package dev.stemma.bench.peers;

import com.fasterxml.jackson.databind.JsonNode;
import dev.stemma.autograd.Reductions;
import dev.stemma.autograd.Step;
import dev.stemma.bench.peers.GeneralCases.Case;
import dev.stemma.bench.report.BenchReport;
import dev.stemma.bench.report.ChartSeries;
import dev.stemma.bench.report.Machine;
import dev.stemma.bench.report.ReportRow;
import dev.stemma.bench.suites.MeasurementOptions;
import dev.stemma.bench.suites.Settings;
import dev.stemma.tensor.Device;
import dev.stemma.tensor.InvalidInputException;
import dev.stemma.tensor.Scope;
import dev.stemma.tensor.Tensor;
import dev.stemma.tensor.internal.Json;
import dev.stemma.tensor.spi.Backend;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.SplittableRandom;
import java.util.function.LongSupplier;

/** Each general operation with a sum and the backward pass, in turns with PyTorch. */
public record GeneralComparison(Settings settings, MeasurementOptions measurement) {
  private static final int LEAST_CALLS = 9;

  /** Times the operations whose names hold this text. */
  public BenchReport run(String only) {
    List<String> script = Python.script("peer_operations.py");
    try (Device device = settings.open();
        Scope scope = device.lastingScope();
        Python python = new Python(script, settings.threads(), Duration.ofMinutes(10))) {
      List<Case> cases =
          GeneralCases.all(scope).stream().filter(c -> c.name().contains(only)).toList();
      if (cases.isEmpty()) {
        throw new InvalidInputException("No operation has '" + only + "' in its name.");
      }
      List<Runnable> passes = cases.stream().map(c -> pass(scope, c)).toList();
      measurement.warm(() -> passes.forEach(Runnable::run));
      List<ReportRow> rows = new ArrayList<>();
      String version = "";
      Duration turn = measurement.round().dividedBy(2);
      for (int i = 0; i < cases.size(); i++) {
        List<Double> ours = new ArrayList<>();
        List<Double> theirs = new ArrayList<>();
        for (int round = 0; round < measurement.rounds(); round++) {
          ours.add(1 / medianSeconds(passes.get(i), turn));
          JsonNode reply = ask(python, cases.get(i), turn);
          theirs.add(1 / reply.path("median").asDouble());
          version = reply.path("version").asText();
        }
        rows.add(
            ReportRow.versus(
                new ChartSeries(cases.get(i).name(), "calls/s", ours),
                new ChartSeries("PyTorch", "calls/s", theirs)));
      }
      List<Double> ratios = rows.stream().map(ReportRow::ratio).toList();
      String summary =
          String.format(
              Locale.ROOT,
              "Over %s the median is %.2f×, and the worst %.2f×. A round's figure is its median call.",
              version,
              new ChartSeries("", "", ratios).median(),
              Collections.min(ratios));
      return new BenchReport("General operations", Machine.of(device), rows, List.of(summary));
    } catch (Python.Unavailable e) {
      throw new InvalidInputException("PyTorch did not run: " + e.getMessage() + ".", e);
    }
  }

  private JsonNode ask(Python python, Case each, Duration turn) {
    var request =
        Json.object()
            .put("name", each.name())
            .put("device", settings.onGpu() ? settings.device() : "cpu")
            .put("seconds", (double) turn.toMillis() / 1000);
    var shapes = request.putArray("shapes");
    for (int[] shape : each.shapes()) {
      var extents = shapes.addArray();
      for (int extent : shape) {
        extents.add(extent);
      }
    }
    return python.ask(request);
  }

  /** Each gradient is added to a buffer, as for a parameter. PyTorch only writes its own. */
  private static Runnable pass(Scope scope, Case each) {
    SplittableRandom random = new SplittableRandom(1);
    Tensor[] x = each.shapes().stream().map(scope::empty).toArray(Tensor[]::new);
    Tensor[] dX = each.shapes().stream().map(s -> scope.filled(0, s)).toArray(Tensor[]::new);
    for (Tensor input : x) {
      float[] elements = new float[Math.toIntExact(input.size())];
      for (int i = 0; i < elements.length; i++) {
        elements[i] = random.nextFloat(0.5f, 1.5f);
      }
      input.set(elements);
    }
    return () -> {
      try (Step step = Step.training(scope.device(), 0, 0)) {
        for (int i = 0; i < x.length; i++) {
          step.watch(x[i], dX[i]);
        }
        step.backward(Reductions.sum(step, each.operation().apply(step, x)));
        Backend.of(scope.device()).synchronize();
      }
    };
  }

  /** On one thread the clock is that thread's, which other programs hardly disturb. */
  private double medianSeconds(Runnable pass, Duration atLeast) {
    LongSupplier clock =
        settings.threads() == 1 && !settings.onGpu()
            ? ManagementFactory.getThreadMXBean()::getCurrentThreadCpuTime
            : System::nanoTime;
    List<Double> times = new ArrayList<>();
    for (long spent = 0; times.size() < LEAST_CALLS || spent < atLeast.toNanos(); ) {
      long began = clock.getAsLong();
      pass.run();
      long nanos = clock.getAsLong() - began;
      spent += nanos;
      times.add((double) nanos / 1e9);
    }
    return new ChartSeries("", "s", times).median();
  }
}
