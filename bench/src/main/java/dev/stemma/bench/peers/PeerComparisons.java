package dev.stemma.bench.peers;

import dev.stemma.bench.comparison.Candidate;
import dev.stemma.bench.comparison.Race;
import dev.stemma.bench.report.BenchReport;
import dev.stemma.bench.report.Machine;
import dev.stemma.bench.report.ReportRow;
import dev.stemma.bench.suites.Case;
import dev.stemma.bench.suites.CaseShapes;
import dev.stemma.bench.suites.Fixture;
import dev.stemma.bench.suites.MeasurementOptions;
import dev.stemma.bench.suites.PairCases;
import dev.stemma.bench.suites.Settings;
import dev.stemma.bench.whole.Parsing;
import dev.stemma.bench.whole.Sample;
import dev.stemma.bench.whole.ScratchFolder;
import dev.stemma.bench.whole.TrainingSteps;
import dev.stemma.kernels.internal.EventTimer;
import dev.stemma.parser.Sentence;
import dev.stemma.tensor.Device;
import dev.stemma.tensor.InvalidInputException;
import dev.stemma.transformer.Tokenizer;
import dev.stemma.transformer.internal.hub.Hub;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.BiConsumer;
import java.util.function.DoubleSupplier;
import java.util.function.Function;
import java.util.function.Supplier;

/** The comparisons against the peers, for one encoder. Both sides get the same sentences. */
public final class PeerComparisons implements AutoCloseable {
  private final Settings settings;
  private final MeasurementOptions measurement;
  private final boolean allPrecisions;
  private final Sample sample;
  private final Path encoder;
  private final PeerInput input;
  private final Supplier<Python> python;
  private final ScratchFolder scratch;

  /**
   * Without {@code allPrecisions}, the CPU's peers run in fp32 alone.
   *
   * @param deadline for each peer, from the start of its process
   */
  public PeerComparisons(
      Settings settings, MeasurementOptions measurement, boolean allPrecisions, Duration deadline) {
    this.settings = settings;
    this.measurement = measurement;
    this.allPrecisions = allPrecisions;
    sample = Sample.of(settings.treebank());
    encoder = Hub.fromEnvironment().resolve(settings.encoder());
    input = new PeerInput(Tokenizer.load(encoder), sample.labels());
    python = () -> new Python(Python.worker(), settings.threads(), deadline);
    scratch = new ScratchFolder();
  }

  /** Against all the usual peers, which take turns. */
  public BenchReport training(int count) {
    return training(count, against -> against.apply(wanted(true)));
  }

  /**
   * Against one peer after another, each with a report as soon as it is done.
   *
   * @return why some gave none
   */
  public List<String> trainingOneByOne(
      int count, List<Torch> peers, BiConsumer<Torch, BenchReport> done) {
    return training(
        count,
        against -> {
          List<String> failures = new ArrayList<>();
          for (Torch peer : peers) {
            try {
              done.accept(
                  peer, against.apply(List.of(peer.in(wanted(true).getFirst().precision()))));
            } catch (InvalidInputException e) {
              failures.add(e.getMessage());
            }
          }
          return failures;
        });
  }

  /** Warms Stemma up once, for any number of comparisons. */
  private <T> T training(int count, Function<Function<List<Peer>, BenchReport>, T> comparisons) {
    List<List<Sentence>> batches =
        sample.sortedBatches(count, settings.batchWords(), input::length);
    try (Device device = settings.open()) {
      TrainingSteps dense = new TrainingSteps(device, encoder.toString(), input.labels(), false);
      TrainingSteps lazy = new TrainingSteps(device, encoder.toString(), input.labels(), true);
      List<Candidate> ours =
          List.of(
              Candidate.local("Stemma", measurement, () -> dense.pass(batches)),
              Candidate.local("Stemma, lazy AdamW", measurement, () -> lazy.pass(batches)));
      dense.requireLearns(batches.getFirst());
      lazy.requireLearns(batches.getFirst());
      return comparisons.apply(
          wanted -> {
            try (Peers peers = new Peers(python, wanted, "train", job(batches))) {
              return compare("Training", device, ours, peers, batches)
                  .withNote("AdamW is dense unless a row says otherwise.");
            }
          });
    }
  }

  public BenchReport parsing(int count) {
    int batchWords = 2 * settings.batchWords();
    List<List<Sentence>> batches = sample.sortedBatches(count, batchWords, input::length);
    List<Sentence> sentences = sample.inOrder(Sample.joined(batches));
    Path file = scratch.write("input.conllu", sentences);
    try (Peers peers = new Peers(python, wanted(false), "parse", job(batches));
        Device device = settings.open()) {
      Parsing parsing = new Parsing(device, encoder.toString(), input.labels());
      Candidate ours = Candidate.local("Stemma", measurement, () -> parsing.fileToFile(file));
      parsing.requireParsed(file);
      BenchReport report = compare("Parsing", device, List.of(ours), peers, batches);
      double wordsPerSentence = (double) Sample.words(sentences) / sentences.size();
      return report.withNote(
          String.format(
              Locale.ROOT,
              "Stemma goes from file to file, at %,.0f sentences a second. The peers run their"
                  + " forward pass alone, on batches that are already tokenized, sorted and padded.",
              report.rows().getFirst().figure().median() / wordsPerSentence));
    }
  }

  /** Attention and the biaffine products at BERT-base's shapes, on the median sorted batch. */
  public void kernels(BiConsumer<String, BenchReport> done) {
    List<List<Sentence>> median = sample.sortedBatches(1, settings.batchWords(), input::length);
    List<Sentence> batch = median.getFirst();
    CaseShapes shapes =
        CaseShapes.bertBase(
            batch.stream().map(input::length).toList(),
            batch.stream().map(sentence -> sentence.words().size() + 1).toList(),
            input.labels().size());
    List<Case> cases = new PairCases(shapes).bothPasses();
    List<String> tasks = List.of("attention", "arcs", "labels");

    Path job = job(median);
    for (int i = 0; i < cases.size(); i++) {
      String name = i == 0 ? "PyTorch's SDPA" : "PyTorch's einsum";
      Peer peer = new Peer(name, "eager", wanted(true).getFirst().precision());
      try (Peers peers = new Peers(python, List.of(peer), tasks.get(i), job);
          Device device = settings.open()) {
        done.accept(
            tasks.get(i),
            new BenchReport(
                "The kernels of " + tasks.get(i) + " against PyTorch's",
                Machine.of(device),
                List.of(kernel(cases.get(i), peers)),
                List.of(describe(median), peers.note())));
      }
    }
  }

  @Override
  public void close() {

    scratch.close();
  }

  private ReportRow kernel(Case timed, Peers peers) {
    try (Fixture fixture = new Fixture(settings)) {
      DoubleSupplier call = timed.setUp().apply(fixture);
      fixture.callAndCheck(timed, call);
      Candidate ours =
          fixture.device() instanceof EventTimer clock
              ? Candidate.onDevice(timed.name(), measurement, clock, call)
              : Candidate.local(timed.name(), measurement, call);
      Candidate theirs = peers.candidates(measurement, call.getAsDouble()).getFirst();
      return peers
          .rows(Race.run(List.of(ours, theirs), "GFLOP/s", settings, measurement))
          .getFirst();
    }
  }

  private BenchReport compare(
      String task, Device device, List<Candidate> ours, Peers peers, List<List<Sentence>> batches) {
    List<Candidate> all = new ArrayList<>(ours);
    all.addAll(peers.candidates(measurement, Sample.words(Sample.joined(batches))));
    Race comparison = Race.run(all, "words/s", settings, measurement);
    return new BenchReport(
        task + " with " + settings.encoderName() + ", against the peers",
        Machine.of(device),
        peers.rows(comparison),
        List.of(String.join(" ", describe(batches), comparison.peakNote(), peers.note())));
  }

  private List<Peer> wanted(boolean training) {
    List<Peer> all = Peer.of(settings.onGpu(), training);
    return all.stream().filter(p -> allPrecisions || p.computesLike(all.getFirst())).toList();
  }

  private Path job(List<List<Sentence>> batches) {
    Path file = scratch.resolve("job.json");
    input.writeJob(file, settings, encoder, batches);
    return file;
  }

  private String describe(List<List<Sentence>> batches) {
    List<Sentence> sentences = Sample.joined(batches);
    return "A pass is %s words in %s sentences of %s."
        .formatted(Sample.words(sentences), sentences.size(), settings.treebank().getFileName());
  }
}
