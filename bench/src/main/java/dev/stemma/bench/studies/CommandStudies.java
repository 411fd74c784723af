package dev.stemma.bench.studies;

import dev.stemma.bench.comparison.Candidate;
import dev.stemma.bench.comparison.Race;
import dev.stemma.bench.report.BenchReport;
import dev.stemma.bench.report.ChartSeries;
import dev.stemma.bench.report.Machine;
import dev.stemma.bench.report.ReportRow;
import dev.stemma.bench.suites.MeasurementOptions;
import dev.stemma.bench.suites.Settings;
import dev.stemma.bench.whole.Sample;
import dev.stemma.bench.whole.ScratchFolder;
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
  public BenchReport rawText() {
    Sample sample = Sample.of(settings.treebank());
    List<Sentence> few = firstBatches(sample, 20);
    List<Sentence> many = firstBatches(sample, 200);
    CommandRun.of(script, settings, "parse", "--text", SENTENCE); // It may have to build.
    List<Double> starts =
        Stream.generate(
                () -> CommandRun.of(script, settings, "parse", "--text", SENTENCE).seconds())
            .limit(measurement.rounds())
            .toList();
    try (ScratchFolder scratch = new ScratchFolder()) {
      Disk.write(scratch.resolve("small.txt"), text(few));
      Disk.write(scratch.resolve("large.txt"), text(many));
      List<ReportRow> rows =
          new ArrayList<>(List.of(ReportRow.alone(new ChartSeries("one sentence", "s", starts))));
      rows.addAll(
          grown(
              many, CommandRun.of(script, settings, "parse", scratch.resolve("large.txt")),
              few, CommandRun.of(script, settings, "parse", scratch.resolve("small.txt"))));
      rows.add(segmenting(few));
      return new BenchReport(
          "Raw text, with the bundled model",
          machine,
          rows,
          List.of(
              "Each command is timed from its process's start. The segmenter's share is a warm JVM's."));
    }
  }

  /** The bundled model on inputs that reach each limit of a sentence. */
  public BenchReport worstCase() {
    String blank = "\t_".repeat(8) + "\n";
    Map<String, String> inputs = new LinkedHashMap<>();
    inputs.put("40 kB of leader dots", ". ".repeat(20_000));
    inputs.put("2,000 words of 20 pieces", rows(2_000, id -> id + "\t" + "x-".repeat(10) + blank));
    inputs.put("4 words of 15 MiB", rows(4, id -> id + "\tř" + "x-".repeat(15 << 19) + blank));
    inputs.put(
        "99,000 empty nodes",
        "1\tx" + blank + rows(99_000, id -> "1." + id + "\t_".repeat(7) + "\t1:dep\tK=V\n"));
    List<ReportRow> rows = new ArrayList<>();
    try (ScratchFolder scratch = new ScratchFolder()) {
      inputs.forEach(
          (name, text) -> {
            Disk.write(scratch.resolve("input"), text);
            CommandRun run = CommandRun.of(script, settings, "parse", scratch.resolve("input"));
            rows.add(
                ReportRow.alone(new ChartSeries(name + ", time", "s", List.of(run.seconds()))));
            rows.add(
                ReportRow.alone(
                    new ChartSeries(name + ", peak memory", "MiB", List.of(run.peakMebibytes()))));
          });
    }
    return new BenchReport("The hardest inputs, with the bundled model", machine, rows, List.of());
  }

  /** An epoch of stage one on the treebank, and on ten copies of it. */
  public BenchReport stageOne() {
    List<Sentence> few = firstBatches(Sample.of(settings.treebank()), 240);
    List<Sentence> many = Sample.joined(Collections.nCopies(10, few));
    try (ScratchFolder scratch = new ScratchFolder()) {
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
      List<ReportRow> rows =
          grown(many, pretrain.apply("large", many), few, pretrain.apply("small", few));
      return new BenchReport(
          "Stage one on ten times the data, with " + settings.encoderName(),
          machine,
          rows,
          List.of());
    }
  }

  private static String rows(int count, IntFunction<String> row) {
    return IntStream.rangeClosed(1, count).mapToObj(row).collect(Collectors.joining());
  }

  private ReportRow segmenting(List<Sentence> sentences) {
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
      Race comparison = Race.run(List.of(splitting, parsing), "words/s", settings, measurement);
      return ReportRow.shareOf(
          comparison.of(splitting.name()).timePerWord(),
          comparison.of(parsing.name()).timePerWord());
    }
  }

  private static List<ReportRow> grown(
      List<Sentence> many, CommandRun large, List<Sentence> few, CommandRun small) {
    return List.of(
        ReportRow.grown("input", "words", Sample.words(many), Sample.words(few)),
        ReportRow.grown("time", "s", large.seconds(), small.seconds()),
        ReportRow.grown(
            "peak resident memory", "MiB", large.peakMebibytes(), small.peakMebibytes()));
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
