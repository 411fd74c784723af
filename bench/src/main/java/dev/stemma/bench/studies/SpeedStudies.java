package dev.stemma.bench.studies;

import dev.stemma.bench.race.Contender;
import dev.stemma.bench.race.Race;
import dev.stemma.bench.report.Machine;
import dev.stemma.bench.report.Report;
import dev.stemma.bench.report.Row;
import dev.stemma.bench.report.Series;
import dev.stemma.bench.suites.Pace;
import dev.stemma.bench.suites.Settings;
import dev.stemma.bench.whole.Parsing;
import dev.stemma.bench.whole.Sample;
import dev.stemma.bench.whole.Scratch;
import dev.stemma.bench.whole.Training;
import dev.stemma.parser.Sentence;
import dev.stemma.parser.internal.model.Labels;
import dev.stemma.tensor.Device;
import dev.stemma.transformer.Tokenizer;
import dev.stemma.transformer.internal.hub.Hub;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ToDoubleFunction;

/** What makes the parser faster or slower. Their sizes are multiples of a training batch's. */
public record SpeedStudies(Settings settings, Pace pace, Machine machine) {
  /** All the threads against one, in turns. */
  public Report threads() {
    Sample sample = Sample.of(settings.treebank());
    Labels labels = sample.labels();
    List<List<Sentence>> batches = sample.randomBatches(2, settings.batchWords());
    try (Device one = settings.withThreads(1).open();
        Device all = settings.open();
        Scratch scratch = new Scratch()) {
      Path input = scratch.write("input", words(sample, 8));
      List<Contender> contenders = new ArrayList<>();
      for (Device device : List.of(all, one)) {
        String threads = device.equals(one) ? "1 thread" : settings.threads() + " threads";
        Training training = new Training(device, settings.encoder(), labels, true);
        Parsing parsing = new Parsing(device, settings.encoder(), labels);
        contenders.add(Contender.local("training, " + threads, pace, () -> training.pass(batches)));
        contenders.add(
            Contender.local("parsing, " + threads, pace, () -> parsing.fileToFile(input)));
      }
      Race race = Race.run(contenders, "words/s", settings, pace);
      List<Series> rates = race.results();
      return report(
          "Threads",
          race.peakNote(),
          Row.versus(rates.get(0), rates.get(2)),
          Row.versus(rates.get(1), rates.get(3)));
    }
  }

  /** An input and one ten times as large, each parsed by a JVM of its own. */
  public Report scale() {
    Sample sample = Sample.of(settings.treebank());
    try (Scratch scratch = new Scratch()) {
      Path small = scratch.write("small", words(sample, 20));
      Probe once = Probe.parse(settings, pace, true, small, small);
      Probe tenfold =
          Probe.parse(settings, pace, true, small, scratch.write("large", words(sample, 200)));
      return report(
          "Ten times the input",
          "Each JVM first parses the small file to warm up.",
          grown("input", "words", tenfold, once, Probe::words),
          grown("time", "s", tenfold, once, Probe::seconds),
          grown("peak resident memory", "MiB", tenfold, once, Probe::peakMebibytes),
          grown("resident memory at the end", "MiB", tenfold, once, Probe::lastMebibytes));
    }
  }

  /** Parsing in a JVM that was started without the Vector API. */
  public Report withoutVectorApi() {
    Sample sample = Sample.of(settings.treebank());
    try (Scratch scratch = new Scratch()) {
      Path large = scratch.write("large", words(sample, 20));
      Path small =
          scratch.write(
              "small", sample.randomBatches(1, Math.ceilDiv(settings.batchWords(), 5)).getFirst());
      Probe with = Probe.parse(settings, pace, true, large, large);
      Probe without = Probe.parse(settings, pace, false, small, small);
      return report(
          "Parsing without the Vector API",
          "Without it, the reference device runs on one thread.",
          Row.versus(
              Series.of("with the Vector API", "words/s", with.words() / with.seconds()),
              Series.of("without it", "words/s", without.words() / without.seconds())));
    }
  }

  /** Tokenizing's share of a parse. The cache of words starts empty, which is its worst case. */
  public Report tokenizing() {
    Sample sample = Sample.of(settings.treebank());
    List<Sentence> sentences = words(sample, 10);
    Path folder = Hub.fromEnvironment().resolve(settings.encoder());
    try (Device device = settings.open();
        Scratch scratch = new Scratch()) {
      Path input = scratch.write("input", sentences);
      Parsing parsing = new Parsing(device, settings.encoder(), sample.labels());
      Contender whole = Contender.local("the whole parse", pace, () -> parsing.fileToFile(input));
      pace.warm(() -> tokenizingRate(folder, sample.sentences()));
      Contender part = new Contender("tokenizing", () -> tokenizingRate(folder, sentences));
      Race race = Race.run(List.of(part, whole), "words/s", settings, pace);
      return report(
          "Tokenizing's share of a parse",
          Sample.words(sentences) + " words. The tokenizer starts each round with an empty cache.",
          Row.shareOf(race.of(part.name()).timePerWord(), race.of(whole.name()).timePerWord()));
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

  private static Row grown(
      String name, String unit, Probe large, Probe small, ToDoubleFunction<Probe> figure) {
    return Row.grown(name, unit, figure.applyAsDouble(large), figure.applyAsDouble(small));
  }

  private List<Sentence> words(Sample sample, int batches) {
    return sample.randomBatches(1, batches * settings.batchWords()).getFirst();
  }

  private Report report(String title, String note, Row... rows) {
    return new Report(
        title + ", with " + settings.encoderName(), machine, List.of(rows), List.of(note));
  }
}
