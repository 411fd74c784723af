package dev.stemma.bench.suites;

import dev.stemma.bench.whole.Parsing;
import dev.stemma.bench.whole.Sample;
import dev.stemma.bench.whole.ScratchFolder;
import dev.stemma.bench.whole.TrainingSteps;
import dev.stemma.parser.Sentence;
import java.nio.file.Path;
import java.util.List;
import java.util.function.DoubleSupplier;

/** A whole training step and a whole parse. Each call of a case does the same sentences. */
final class WholeCases {
  private WholeCases() {}

  static List<Case> all() {
    return List.of(
        new Case("training step, dense AdamW", Measure.WORDS, f -> training(f, false)),
        new Case("training step, lazy AdamW", Measure.WORDS, f -> training(f, true)),
        new Case("parse, file to file", Measure.WORDS, WholeCases::fileToFile),
        new Case("parse, one sentence at a time", Measure.WORDS, WholeCases::oneByOne));
  }

  private static DoubleSupplier training(Fixture f, boolean lazy) {
    Sample sample = Sample.of(f.settings.treebank());
    List<List<Sentence>> batch = sample.randomBatches(1, f.settings.batchWords());
    TrainingSteps training =
        new TrainingSteps(f.device, f.settings.encoder(), sample.labels(), lazy);
    f.checkWith(() -> training.requireLearns(batch.getFirst()));
    return () -> training.pass(batch);
  }

  private static DoubleSupplier fileToFile(Fixture f) {
    Sample sample = Sample.of(f.settings.treebank());
    ScratchFolder scratch = new ScratchFolder();
    f.onClose(scratch::close);
    int batches = f.settings.onGpu() ? 100 : 6;
    Path input =
        scratch.write(
            "input", Sample.joined(sample.randomBatches(batches, f.settings.batchWords())));
    Parsing parsing = new Parsing(f.device, f.settings.encoder(), sample.labels());
    f.checkWith(() -> parsing.requireParsed(input));
    return () -> parsing.fileToFile(input);
  }

  private static DoubleSupplier oneByOne(Fixture f) {
    Sample sample = Sample.of(f.settings.treebank());
    List<Sentence> sentences = sample.randomBatches(1, f.settings.batchWords()).getFirst();
    Parsing parsing = new Parsing(f.device, f.settings.encoder(), sample.labels());
    f.checkWith(() -> parsing.requireSameAlone(sentences));
    return () -> parsing.oneByOne(sentences);
  }
}
