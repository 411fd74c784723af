package dev.stemma.bench.table;

import dev.stemma.bench.race.Contender;
import dev.stemma.bench.race.Table;
import dev.stemma.bench.suites.Case;
import dev.stemma.bench.suites.CaseShapes;
import dev.stemma.bench.suites.Fixture;
import dev.stemma.bench.suites.PairCases;
import dev.stemma.bench.suites.Settings;
import dev.stemma.bench.whole.Parsing;
import dev.stemma.bench.whole.Sample;
import dev.stemma.bench.whole.TrainingSteps;
import dev.stemma.parser.Sentence;
import dev.stemma.tensor.Device;
import dev.stemma.tensor.spi.Backend;
import dev.stemma.transformer.Checkpoint;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.DoubleSupplier;
import java.util.stream.DoubleStream;

/** The biaffine parser on an encoder. Both sides get the same sentences, with the same pieces. */
final class ParserRows {
  static final List<String> KERNELS = List.of("attention", "arcs", "labels");

  /** A GPU's queue is filled with so many calls of a kernel before each wait. */
  private static final int QUEUED_CALLS = 20;

  private final Table table;
  private final Settings settings;
  private final Sample sample;
  private final String encoder;
  private final PeerInput input;
  private final int count;

  ParserRows(Table table, Sample sample, String name) {
    this.table = table;
    this.sample = sample;
    settings = table.settings();
    Checkpoint checkpoint = Subjects.fetched(name);
    encoder = checkpoint.folder().toString();
    input = new PeerInput(checkpoint.tokenizer(), sample.labels(), encoder);
    count = settings.onGpu() ? 20 : Subjects.isSmall(checkpoint) ? 4 : 2;
  }

  void parse() {
    Parsing parsing = new Parsing(table.device(settings.precision()), encoder, input.labels());
    var batches = sample.sortedBatches(count, 2 * settings.batchWords(), input::length);
    List<Sentence> sentences = sample.inOrder(Sample.joined(batches));
    Path file = table.scratch().write("input.conllu", sentences);
    table.measurement().warm(() -> parsing.fileToFile(file));
    parsing.requireParsed(file);
    table.race(
        "file to file",
        Sample.words(sentences),
        "words",
        table.ours(() -> parsing.fileToFile(file)),
        table.rivals(Engines.parsing(settings), input.job("parse", batches)));

    List<Sentence> few = sample.spread(4 * count);
    if (!settings.onGpu()) { // Whose sums depend on the batch.
      parsing.requireSameAlone(few);
    }
    table.measurement().warm(() -> parsing.oneByOne(few));
    table.race(
        "one sentence at a time",
        Sample.words(few),
        "words",
        table.ours(() -> parsing.oneByOne(few)),
        table.rivals(
            Engines.parsing(settings), input.job("parse", few.stream().map(List::of).toList())));
  }

  /** With {@code lazy}, Stemma's AdamW is the default recipe's. The peers' is always dense. */
  void train(boolean lazy) {
    var batches = sample.sortedBatches(count, settings.batchWords(), input::length);
    Device device = table.device(settings.precision());
    table.race(
        "in " + Backend.of(device).withArithmetic(settings.precision()).arithmetic(),
        Sample.words(Sample.joined(batches)),
        "words",
        training(device, batches, lazy),
        table.rivals(Engines.parserTraining(settings), input.job("train", batches)));
  }

  void trainOnOneThreadToo() {
    var batches = sample.randomBatches(2, settings.batchWords());
    Device one = settings.withThreads(1).open();
    table.atSubjectsEnd(one::close);
    table.race(
        settings.threads() + " threads",
        Sample.words(Sample.joined(batches)),
        "words",
        training(table.device(settings.precision()), batches, true),
        List.of(new Contender("one thread", training(one, batches, true).turn())));
  }

  private Contender training(Device device, List<List<Sentence>> batches, boolean lazy) {
    TrainingSteps steps = new TrainingSteps(device, encoder, input.labels(), lazy);
    steps.requireLearns(batches.getFirst());
    return table.ours(() -> steps.pass(batches));
  }

  /** Forward with backward at BERT-base's shapes, on the median sorted batch. */
  void kernel(String name) {
    var median = sample.sortedBatches(1, settings.batchWords(), input::length);
    CaseShapes shapes =
        CaseShapes.bertBase(
            median.getFirst().stream().map(input::length).toList(),
            median.getFirst().stream().map(sentence -> sentence.words().size() + 1).toList(),
            input.labels().size());
    Case timed = new PairCases(shapes).bothPasses().get(KERNELS.indexOf(name));
    Fixture fixture = new Fixture(settings);
    table.atSubjectsEnd(fixture::close);
    DoubleSupplier call = timed.setUp().apply(fixture);
    fixture.callAndCheck(timed, call);
    int calls = settings.onGpu() ? QUEUED_CALLS : 1;
    Runnable pass =
        () -> {
          DoubleStream.generate(call).limit(calls).forEach(_ -> {});
          Backend.of(fixture.device()).synchronize();
        };
    Map<String, Object> job = new HashMap<>(input.job("kernel", median));
    job.putAll(Map.of("name", name, "calls", calls));
    table.race(
        "",
        calls * call.getAsDouble(),
        "GFLOP",
        table.ours(pass),
        table.rivals(Engines.training(settings).subList(0, 1), job));
  }
}
