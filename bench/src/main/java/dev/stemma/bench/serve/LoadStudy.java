package dev.stemma.bench.serve;

import dev.stemma.bench.report.BenchReport;
import dev.stemma.bench.report.ChartSeries;
import dev.stemma.bench.report.Machine;
import dev.stemma.bench.report.ReportRow;
import dev.stemma.bench.studies.CommandRun;
import dev.stemma.bench.suites.Settings;
import dev.stemma.bench.whole.Sample;
import dev.stemma.parser.Sentence;
import dev.stemma.parser.SurfaceToken;
import java.io.IOException;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/**
 * The server with many small requests, against the command line with the same sentences at once.
 */
public final class LoadStudy {
  static final int CLIENTS = 32;

  /**
   * How much is sent.
   *
   * @param queue the server's; an overload is all the sentences at once, so there must be more
   * @param warmUps passes of each side before the rounds
   */
  public record Plan(int sentences, int queue, int warmUps, int rounds) {}

  private final Plan plan;
  private final List<String> texts;
  private final int words;
  private long unlike;
  private long refusedInCalm;
  private long refusedInOverload;

  public LoadStudy(Plan plan, Sample treebank) {
    List<Sentence> chosen = treebank.spread(plan.sentences);
    this.plan = plan;
    this.texts = chosen.stream().map(sentence -> SurfaceToken.text(sentence).strip()).toList();
    this.words = Sample.words(chosen);
  }

  public BenchReport run(Settings settings, String model, Machine machine) throws IOException {
    List<String> parse =
        CommandRun.command(
            CommandRun.SCRIPT, settings, "parse", "--input=lines", "--model=" + model);
    try (Server server = new Server(settings, "--queue", plan.queue, "--model", model);
        Running batch = new Running(parse, ProcessBuilder.Redirect.INHERIT)) {
      String note =
          "%d clients, %,d sentences a round and %,d words. The overload is all of them at once, on a queue of %d."
              .formatted(CLIENTS, texts.size(), words, plan.queue);
      List<ReportRow> rows = new ArrayList<>(measure(server.running, server.address, batch));
      rows.addAll(LongNeighbour.measure(server.address));
      return new BenchReport("The server under load", machine, rows, List.of(note));
    }
  }

  /** Whether every answer was right, and requests were refused in the overload and only then. */
  public boolean holds() {
    return unlike == 0 && refusedInCalm == 0 && refusedInOverload > 0;
  }

  private List<ReportRow> measure(Running server, URI address, Running batch) throws IOException {
    List<String> expected = batch.parse(texts);
    for (int i = 0; i < plan.warmUps; i++) {
      calm(address, expected);
      batch.parse(texts);
    }
    List<Load> loads = new ArrayList<>();
    List<Double> batchRates = new ArrayList<>();
    List<Double> memory = new ArrayList<>();
    for (int round = 0; round < plan.rounds; round++) {
      loads.add(calm(address, expected));
      memory.add(server.residentMebibytes());
      long start = System.nanoTime();
      batch.parse(texts);
      batchRates.add(words * 1e9 / (double) (System.nanoTime() - start));
    }
    Load overload = Load.run(address, texts.size(), texts);
    refusedInOverload = overload.refused();
    unlike += overload.unlike(expected);
    Load after = calm(address, expected);
    ChartSeries rates = series("throughput", "words/s", loads, load -> words / load.seconds());
    return List.of(
        ReportRow.shareOf(rates, new ChartSeries("the command line", "words/s", batchRates)),
        ReportRow.alone(series("median latency", "ms", loads, load -> load.millis(0.5))),
        ReportRow.alone(series("99th-percentile latency", "ms", loads, load -> load.millis(0.99))),
        ReportRow.alone(new ChartSeries("resident memory after each round", "MiB", memory)),
        ReportRow.alone(
            ChartSeries.of("503 in the overload", "requests", (double) refusedInOverload)),
        ReportRow.alone(
            ChartSeries.of("503 before and after it", "requests", (double) refusedInCalm)),
        ReportRow.shareOf(
            ChartSeries.of("throughput after it", "words/s", words / after.seconds()),
            ChartSeries.of("before", "words/s", rates.median())),
        ReportRow.versus(
            ChartSeries.of("resident memory after it", "MiB", server.residentMebibytes()),
            ChartSeries.of("after round 1", "MiB", Math.max(1, memory.getFirst()))),
        ReportRow.alone(
            ChartSeries.of("answers unlike the command line's", "requests", (double) unlike)));
  }

  private Load calm(URI address, List<String> expected) throws IOException {
    Load load = Load.run(address, CLIENTS, texts);
    refusedInCalm += load.refused();
    unlike += load.unlike(expected);
    return load;
  }

  private static ChartSeries series(
      String name, String unit, List<Load> loads, Function<Load, Double> figure) {
    return new ChartSeries(name, unit, loads.stream().map(figure).toList());
  }
}
