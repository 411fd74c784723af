package dev.stemma.bench.studies;

import dev.stemma.bench.report.BenchReport;
import dev.stemma.bench.report.ChartSeries;
import dev.stemma.bench.report.Machine;
import dev.stemma.bench.report.ReportRow;
import dev.stemma.bench.suites.Settings;
import dev.stemma.bench.whole.Sample;
import dev.stemma.bench.whole.TrainingSteps;
import dev.stemma.parser.Sentence;
import dev.stemma.tensor.Device;
import dev.stemma.tensor.spi.Backend;
import java.util.ArrayList;
import java.util.List;

/** What training takes, and whether it agrees across devices. None of these is a timing. */
public record TrainingStudies(Settings settings, Machine machine) {
  /** bf16 keeps 8 bits, and two runs drift apart as their steps add up. */
  public static final double LOSS_TOLERANCE = 0.05;

  /** How often the device is asked for memory, in the first steps and in later ones. */
  public BenchReport allocations(int steps) {
    Sample sample = Sample.of(settings.treebank());
    List<List<Sentence>> batches = sample.randomBatches(2 * steps, settings.batchWords());
    try (Backend device = settings.open()) {
      TrainingSteps training = new TrainingSteps(device, settings.encoder(), sample.labels(), true);
      List<ReportRow> rows = new ArrayList<>();
      for (int first : List.of(0, steps)) {
        long before = device.pool().allocations();
        training.pass(batches.subList(first, first + steps));
        String name = "steps %s to %s".formatted(first + 1, first + steps);
        rows.add(
            ReportRow.alone(
                ChartSeries.of(
                    name, "allocations", (double) (device.pool().allocations() - before))));
      }
      return report("Tensor allocations", rows, "Every step has other sentences.");
    }
  }

  /** Equal steps on this device and on the CPU, which is itself set against the reference. */
  public BenchReport losses(int steps) {
    String other = settings.device().equals("cpu") ? "reference" : "cpu";
    List<Float> ours = losses(settings, steps);
    List<Float> theirs = losses(settings.withDevice(other), steps);
    List<ReportRow> rows = new ArrayList<>();
    for (int i = 0; i < steps; i++) {
      rows.add(
          ReportRow.versus(
              ChartSeries.of("step " + (i + 1), "nats a word", ours.get(i)),
              ChartSeries.of(other, "nats a word", theirs.get(i))));
    }
    return report(
        "Losses beside the " + other + " device's", rows, "Both have the same dropout masks.");
  }

  private static List<Float> losses(Settings settings, int steps) {
    Sample sample = Sample.of(settings.treebank());
    try (Device device = settings.open()) {
      TrainingSteps training = new TrainingSteps(device, settings.encoder(), sample.labels(), true);
      return sample.randomBatches(steps, settings.batchWords()).stream()
          .map(training::step)
          .toList();
    }
  }

  private BenchReport report(String title, List<ReportRow> rows, String note) {
    return new BenchReport(
        title + ", with " + settings.encoderName(), machine, rows, List.of(note));
  }
}
