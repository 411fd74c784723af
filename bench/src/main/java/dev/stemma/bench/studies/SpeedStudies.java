package dev.stemma.bench.studies;

import dev.stemma.bench.comparison.Candidate;
import dev.stemma.bench.comparison.Race;
import dev.stemma.bench.report.BenchReport;
import dev.stemma.bench.report.ChartSeries;
import dev.stemma.bench.report.Machine;
import dev.stemma.bench.report.ReportRow;
import dev.stemma.bench.suites.MeasurementOptions;
import dev.stemma.bench.suites.Settings;
import dev.stemma.bench.whole.Parsing;
import dev.stemma.bench.whole.Sample;
import dev.stemma.bench.whole.ScratchFolder;
import dev.stemma.bench.whole.TrainingSteps;
import dev.stemma.parser.Sentence;
import dev.stemma.parser.internal.model.Labels;
import dev.stemma.tensor.Device;
import dev.stemma.transformer.Tokenizer;
import dev.stemma.transformer.internal.hub.Hub;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;

/** What makes the parser faster or slower. Their sizes are multiples of a training batch's. */
public record SpeedStudies(Settings settings, MeasurementOptions measurement, Machine machine) {
  /** All the threads against one, in turns. */
  public BenchReport threads() {
    Sample sample = Sample.of(settings.treebank());
    Labels labels = sample.labels();
    List<List<Sentence>> batches = sample.randomBatches(2, settings.batchWords());
    try (Device one = settings.withThreads(1).open();
        Device all = settings.open();
        ScratchFolder scratch = new ScratchFolder()) {
      Path input = scratch.write("input", words(sample, 8));
      List<Candidate> candidates = new ArrayList<>();
      for (Device device : List.of(all, one)) {
        String threads = device.equals(one) ? "1 thread" : settings.threads() + " threads";
        TrainingSteps training = new TrainingSteps(device, settings.encoder(), labels, true);
        Parsing parsing = new Parsing(device, settings.encoder(), labels);
        candidates.add(
            Candidate.local("training, " + threads, measurement, () -> training.pass(batches)));
        candidates.add(
            Candidate.local("parsing, " + threads, measurement, () -> parsing.fileToFile(input)));
      }
      Race comparison = Race.run(candidates, "words/s", settings, measurement);
      List<ChartSeries> rates = comparison.results();
      return report(
          "Threads",
          comparison.peakNote(),
          ReportRow.versus(rates.get(0), rates.get(2)),
          ReportRow.versus(rates.get(1), rates.get(3)));
    }
  }

  /** An input and one ten times as large, each parsed by a JVM of its own. */
  public BenchReport scale() {
    Sample sample = Sample.of(settings.treebank());
    try (ScratchFolder scratch = new ScratchFolder()) {
      Path small = scratch.write("small", words(sample, 20));
      Probe once = Probe.parse(settings, measurement, true, small, small);
      Probe tenfold =
          Probe.parse(
              settings, measurement, true, small, scratch.write("large", words(sample, 200)));
      return report(
          "Ten times the input",
          "Each JVM first parses the small file to warm up.",
          grown("input", "words", tenfold, once, Probe::words),
          grown("time", "s", tenfold, once, Probe::seconds),
          grown("peak resident memory", "MiB", tenfold, once, Probe::peakMebibytes),
          grown("resident memory at the end", "MiB", tenfold, once, Probe::lastMebibytes));
    }
  }

  /**
   * Parsing in JVMs that were started with no flag, in turns with ones that have the launcher's.
   */
  public BenchReport withoutFlags() {
    try (ScratchFolder scratch = new ScratchFolder()) {
      Path small = scratch.write("small", words(Sample.of(settings.treebank()), 20));
      Path large = scratch.write("large", words(Sample.of(settings.treebank()), 100));
      List<Candidate> both =
          Stream.of(false, true)
              .map(
                  flags ->
                      new Candidate(
                          flags ? "with the launcher's flags" : "with no JVM flag",
                          () -> {
                            Probe probe = Probe.parse(settings, measurement, flags, small, large);
                            return probe.words() / probe.seconds();
                          }))
              .toList();
      List<ChartSeries> rates = Race.run(both, "words/s", settings, measurement).results();
      return report(
          "Parsing with no JVM flag",
          "Each turn is a fresh JVM, which first warms up.",
          ReportRow.versus(rates.get(0), rates.get(1)));
    }
  }

  /** Tokenizing's share of a parse. The cache of words starts empty, which is its worst case. */
  public BenchReport tokenizing() {
    Sample sample = Sample.of(settings.treebank());
    List<Sentence> sentences = words(sample, 10);
    Path folder = Hub.fromEnvironment().resolve(settings.encoder());
    try (Device device = settings.open();
        ScratchFolder scratch = new ScratchFolder()) {
      Path input = scratch.write("input", sentences);
      Parsing parsing = new Parsing(device, settings.encoder(), sample.labels());
      Candidate whole =
          Candidate.local("the whole parse", measurement, () -> parsing.fileToFile(input));
      measurement.warm(() -> tokenizingRate(folder, sample.sentences()));
      Candidate part = new Candidate("tokenizing", () -> tokenizingRate(folder, sentences));
      Race comparison = Race.run(List.of(part, whole), "words/s", settings, measurement);
      return report(
          "Tokenizing's share of a parse",
          Sample.words(sentences) + " words. The tokenizer starts each round with an empty cache.",
          ReportRow.shareOf(
              comparison.of(part.name()).timePerWord(), comparison.of(whole.name()).timePerWord()));
    }
  }

  private static double tokenizingRate(Path folder, List<Sentence> sentences) {
    Tokenizer tokenizer = Tokenizer.load(folder);
    long start = System.nanoTime();
    long words =
        sentences.stream()
            .flatMap(sentence -> sentence.forms().stream())
            .map(tokenizer::encodeWord)
            .toList()
            .size();
    return words * 1e9 / (System.nanoTime() - start);
  }

  private static ReportRow grown(
      String name, String unit, Probe large, Probe small, ToDoubleFunction<Probe> figure) {
    return ReportRow.grown(name, unit, figure.applyAsDouble(large), figure.applyAsDouble(small));
  }

  private List<Sentence> words(Sample sample, int batches) {
    return sample.randomBatches(1, batches * settings.batchWords()).getFirst();
  }

  private BenchReport report(String title, String note, ReportRow... rows) {
    return new BenchReport(
        title + ", with " + settings.encoderName(), machine, List.of(rows), List.of(note));
  }
}
