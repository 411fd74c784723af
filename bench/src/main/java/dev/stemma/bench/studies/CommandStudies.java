package dev.stemma.bench.studies;

import dev.stemma.bench.report.BenchReport;
import dev.stemma.bench.report.ChartSeries;
import dev.stemma.bench.report.Machine;
import dev.stemma.bench.report.ReportRow;
import dev.stemma.bench.suites.Settings;
import dev.stemma.bench.whole.Sample;
import dev.stemma.bench.whole.ScratchFolder;
import dev.stemma.parser.Sentence;
import dev.stemma.tensor.internal.files.Disk;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** What a user of the {@code stemma} script waits for, and the memory that it takes. */
public record CommandStudies(Settings settings, Machine machine) {
  /** The bundled model on a text, and on one ten times as large. */
  public BenchReport scale() {
    Sample sample = Sample.of(settings.treebank());
    Sample few = sample.first(20 * settings.batchWords());
    Sample many = sample.first(200 * settings.batchWords());
    CommandRun.of(settings, "parse", "--text", "Hello"); // It may have to build.
    try (ScratchFolder scratch = new ScratchFolder()) {
      Function<Sample, CommandRun> parse =
          part -> {
            Disk.write(scratch.resolve("text.txt"), part.text());
            return CommandRun.of(settings, "parse", scratch.resolve("text.txt"));
          };
      return new BenchReport(
          "Ten times the text, with the bundled model",
          machine,
          grown(many.sentences(), parse.apply(many), few.sentences(), parse.apply(few)),
          List.of("Each command is timed from its process's start."));
    }
  }

  /** One epoch on nothing but the longest sentences, with checkpoints and a dev score. */
  public BenchReport trainingMemory() {
    List<Sentence> longest = Sample.of(settings.treebank()).longest(3 * settings.batchWords());
    try (ScratchFolder scratch = new ScratchFolder()) {
      Path file = scratch.write("longest.conllu", longest);
      CommandRun run =
          CommandRun.of(
              settings,
              "train",
              "--encoder=" + settings.encoder(),
              "--train=" + file,
              "--dev=" + file,
              "--out=" + scratch.resolve("model"),
              "--batch-words=" + settings.batchWords(),
              "--tasks=tree",
              "--epochs=1",
              "--checkpoint-steps=2");
      ChartSeries peak = ChartSeries.of("peak resident memory", "GiB", run.peakMebibytes() / 1024);
      return new BenchReport(
          "Memory in training, with " + settings.encoderName(),
          machine,
          List.of(ReportRow.alone(peak)),
          List.of());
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
            CommandRun run = CommandRun.of(settings, "parse", scratch.resolve("input"));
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
    List<Sentence> few =
        Sample.of(settings.treebank()).first(240 * settings.batchWords()).sentences();
    List<Sentence> many = Sample.joined(Collections.nCopies(10, few));
    try (ScratchFolder scratch = new ScratchFolder()) {
      BiFunction<String, List<Sentence>, CommandRun> pretrain =
          (name, trees) ->
              CommandRun.of(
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

  private static List<ReportRow> grown(
      List<Sentence> many, CommandRun large, List<Sentence> few, CommandRun small) {
    return List.of(
        ReportRow.grown("input", "words", Sample.words(many), Sample.words(few)),
        ReportRow.grown("time", "s", large.seconds(), small.seconds()),
        ReportRow.grown(
            "peak resident memory", "MiB", large.peakMebibytes(), small.peakMebibytes()));
  }
}
