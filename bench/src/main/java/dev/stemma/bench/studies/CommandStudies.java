package dev.stemma.bench.studies;

import dev.stemma.bench.comparison.Candidate;
import dev.stemma.bench.comparison.Comparison;
import dev.stemma.bench.report.Machine;
import dev.stemma.bench.report.Report;
import dev.stemma.bench.report.Row;
import dev.stemma.bench.report.Series;
import dev.stemma.bench.suites.MeasurementOptions;
import dev.stemma.bench.suites.Settings;
import dev.stemma.bench.whole.Sample;
import dev.stemma.bench.whole.Scratch;
import dev.stemma.parser.Sentence;
import dev.stemma.parser.internal.Annotator;
import dev.stemma.parser.internal.ParsingPipeline;
import dev.stemma.parser.internal.model.Decoding;
import dev.stemma.parser.internal.segment.Segmenter;
import dev.stemma.parser.internal.store.BundledModel;
import dev.stemma.tensor.Device;
import dev.stemma.tensor.internal.Partition;
import dev.stemma.tensor.internal.files.Disk;
import dev.stemma.train.internal.data.Paragraphs;
import dev.stemma.train.internal.data.RawText;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiFunction;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** What a user of the {@code stemma} script waits for, and the memory that it takes. */
public record CommandStudies(
    Path script, Settings settings, MeasurementOptions measurement, Machine machine) {
  private static final String SENTENCE = "She wants to leave and buy bread.";

  /** The bundled model on one sentence, on a text, and on one ten times as large. */
  public Report rawText() {
    Sample sample = Sample.of(settings.treebank());
    List<Sentence> few = firstBatches(sample, 20);
    List<Sentence> many = firstBatches(sample, 200);
    CommandRun.of(script, settings, "parse", "--text", SENTENCE); // It may have to build.
    List<Double> starts =
        Stream.generate(
                () -> CommandRun.of(script, settings, "parse", "--text", SENTENCE).seconds())
            .limit(measurement.rounds())
            .toList();
    try (Scratch scratch = new Scratch()) {
      Disk.write(scratch.resolve("small.txt"), text(few));
      Disk.write(scratch.resolve("large.txt"), text(many));
      List<Row> rows = new ArrayList<>(List.of(Row.alone(new Series("one sentence", "s", starts))));
      rows.addAll(
          grown(
              many, CommandRun.of(script, settings, "parse", scratch.resolve("large.txt")),
              few, CommandRun.of(script, settings, "parse", scratch.resolve("small.txt"))));
      rows.add(segmenting(few));
      return new Report(
          "Raw text, with the bundled model",
          machine,
          rows,
          List.of(
              "Each command is timed from its process's start. The segmenter's share is a warm JVM's."));
    }
  }

  /** The bundled model on inputs that reach each limit of a sentence. */
  public Report worstCase() {
    String blank = "\t_".repeat(8) + "\n";
    Map<String, String> inputs = new LinkedHashMap<>();
    inputs.put("40 kB of leader dots", ". ".repeat(20_000));
    inputs.put("2,000 words of 20 pieces", rows(2_000, id -> id + "\t" + "x-".repeat(10) + blank));
    inputs.put("4 words of 15 MiB", rows(4, id -> id + "\tř" + "x-".repeat(15 << 19) + blank));
    inputs.put(
        "99,000 empty nodes",
        "1\tx" + blank + rows(99_000, id -> "1." + id + "\t_".repeat(7) + "\t1:dep\tK=V\n"));
    List<Row> rows = new ArrayList<>();
    try (Scratch scratch = new Scratch()) {
      inputs.forEach(
          (name, text) -> {
            Disk.write(scratch.resolve("input"), text);
            CommandRun run = CommandRun.of(script, settings, "parse", scratch.resolve("input"));
            rows.add(Row.alone(new Series(name + ", time", "s", List.of(run.seconds()))));
            rows.add(
                Row.alone(new Series(name + ", peak memory", "MiB", List.of(run.peakMebibytes()))));
          });
    }
    return new Report("The hardest inputs, with the bundled model", machine, rows, List.of());
  }

  /** An epoch of stage one on the treebank, and on ten copies of it. */
  public Report stageOne() {
    List<Sentence> few = firstBatches(Sample.of(settings.treebank()), 240);
    List<Sentence> many = Sample.joined(Collections.nCopies(10, few));
    try (Scratch scratch = new Scratch()) {
      BiFunction<String, List<Sentence>, CommandRun> pretrain =
          (name, trees) ->
              CommandRun.of(
                  script,
                  settings,
                  "pretrain",
                  "--encoder",
                  settings.encoder(),
                  "--train",
                  scratch.write(name + ".conllu", trees),
                  "--out",
                  scratch.resolve(name));
      List<Row> rows =
          grown(many, pretrain.apply("large", many), few, pretrain.apply("small", few));
      return new Report(
          "Stage one on ten times the data, with " + settings.encoderName(),
          machine,
          rows,
          List.of());
    }
  }

  private static String rows(int count, IntFunction<String> row) {
    return IntStream.rangeClosed(1, count).mapToObj(row).collect(Collectors.joining());
  }

  private Row segmenting(List<Sentence> sentences) {
    try (Device device = settings.open();
        Annotator english = BundledModel.ENGLISH.read(folder -> Annotator.load(device, folder))) {
      Segmenter segmenter = Objects.requireNonNull(english.segmenter());

      Candidate splitting =
          Candidate.local(
              "segmenting", measurement, () -> Sample.words(RawText.segment(segmenter, sentences)));
      Candidate parsing =
          Candidate.local(
              "parsing tokens",
              measurement,
              () -> Sample.words(ParsingPipeline.parseAll(english, Decoding.DEFAULT, sentences)));
      Comparison comparison =
          Comparison.run(List.of(splitting, parsing), "words/s", settings, measurement);
      return Row.shareOf(
          comparison.of(splitting.name()).timePerWord(),
          comparison.of(parsing.name()).timePerWord());
    }
  }

  private static List<Row> grown(
      List<Sentence> many, CommandRun large, List<Sentence> few, CommandRun small) {
    return List.of(
        Row.grown("input", "words", Sample.words(many), Sample.words(few)),
        Row.grown("time", "s", large.seconds(), small.seconds()),
        Row.grown("peak resident memory", "MiB", large.peakMebibytes(), small.peakMebibytes()));
  }

  private List<Sentence> firstBatches(Sample sample, int batches) {
    return Partition.of(
            sample.sentences(),
            sentence -> sentence.words().size(),
            batches * settings.batchWords())
        .getFirst();
  }

  private static String text(List<Sentence> sentences) {
    return Paragraphs.of(sentences).stream()
        .map(Paragraphs::text)
        .collect(Collectors.joining("\n\n"));
  }
}
