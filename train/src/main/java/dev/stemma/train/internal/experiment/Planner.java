package dev.stemma.train.internal.experiment;

import dev.stemma.parser.Sentence;
import dev.stemma.parser.Task;
import dev.stemma.tensor.Device;
import dev.stemma.tensor.internal.files.Disk;
import dev.stemma.tensor.internal.files.Sha256;
import dev.stemma.train.Phase;
import dev.stemma.train.internal.Recipe;
import dev.stemma.train.internal.Trainer;
import dev.stemma.train.internal.TrainingConfig;
import dev.stemma.train.internal.TrainingJob;
import dev.stemma.train.internal.Transfer;
import dev.stemma.train.internal.data.CorpusStats;
import dev.stemma.train.internal.experiment.SpecInputs.EncoderFacts;
import dev.stemma.train.internal.experiment.SpecInputs.Sample;
import dev.stemma.train.internal.loop.Destination;
import dev.stemma.train.internal.loop.Ranks;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Finds the runs behind each figure. */
final class Planner {
  /** In English, with the special pieces. */
  private static final double PIECES_PER_WORD = 1.3;

  private final SpecInputs inputs;
  private final Path out;
  private final List<Spec.Treebank> treebanks;

  Planner(Device device, Path out, List<Spec.Treebank> treebanks) {
    this.treebanks = treebanks;
    this.inputs = new SpecInputs(device);
    this.out = out;
  }

  /** The runs whose models are scored together. */
  List<Run> plan(Spec.Treebank treebank, Variant variant, long seed) {
    return variant.configs().stream()
        .map(config -> plan(treebank, variant, config.withSeed(seed)))
        .toList();
  }

  private Run plan(Spec.Treebank treebank, Variant variant, TrainingConfig config) {
    String encoder = treebank.encoderFor(variant);
    inputs.requireReadable(encoder, treebank, config);
    Variant.StageOne first = variant.stageOne();
    if (first != null && first.isLast()) {
      return stageOne(encoder, first, config.seed());
    }
    Sample sample = inputs.sample(treebank, config);
    String identity = encoder + config.describe() + identity(treebank, config);
    Supplier<TrainingJob> job =
        () -> new TrainingJob(encoder, files(treebank, sample), treebank.dev(), null, config);
    EncoderFacts size = inputs.size(encoder, config);
    if (variant.multilingual()) {
      Run before = onAllTreebanks(encoder, config);
      Destination to = destination("runs", identity + before.folder().getFileName());
      return run(
          to,
          size,
          words(Phase.TRAIN, config, sample.stats(), size),
          before,
          t -> t.trainAfter(before.folder(), Transfer.ALL, job.get(), to));
    }
    if (first == null) {
      Destination to = destination("runs", identity);
      return run(
          to,
          size,
          words(Phase.TRAIN, config, sample.stats(), size),
          null,
          t -> t.train(job.get(), to));
    }
    Transfer transfer = first.data().transfer();
    if (transfer == Transfer.UNION) {
      CorpusStats both =
          CorpusStats.union(inputs.stats(first.data(), sample.stats().tasks()), sample.stats());
      Destination to = destination("runs", identity + transfer + both.summary());
      return run(
          to,
          size,
          words(Phase.TRAIN, config, both, size),
          null,
          t -> t.train(job.get(), first.data(), to));
    }
    Run before = stageOne(encoder, first, config.seed());
    Destination to = destination("runs", identity + transfer + before.folder().getFileName());
    return run(
        to,
        size,
        words(Phase.TRAIN, config, sample.stats(), size),
        before,
        trainer -> trainer.trainAfter(before.folder(), transfer, job.get(), to));
  }

  static String digest(String identity) {
    Sha256 sum = new Sha256();
    sum.add(identity);
    return sum.finish().substring(0, 16);
  }

  /** Without a segmenter, which each language then learns afresh. */
  private Run onAllTreebanks(String encoder, TrainingConfig whole) {
    TrainingConfig config =
        whole.withTasks(
            Set.copyOf(whole.tasks().stream().filter(task -> task != Task.SEGMENT).toList()));
    String identity =
        treebanks.stream()
            .map(treebank -> identity(treebank, config))
            .collect(Collectors.joining());
    Destination to = destination("multilingual", encoder + config.describe() + identity);
    CorpusStats all =
        treebanks.stream()
            .map(treebank -> inputs.sample(treebank, config).stats())
            .reduce(CorpusStats::union)
            .orElseThrow();
    Supplier<TrainingJob> job =
        () ->
            new TrainingJob(
                encoder,
                treebanks.stream()
                    .flatMap(treebank -> files(treebank, inputs.sample(treebank, config)).stream())
                    .toList(),
                treebanks.stream().flatMap(treebank -> treebank.dev().stream()).toList(),
                null,
                config);
    EncoderFacts size = inputs.size(encoder, config);
    return run(to, size, words(Phase.TRAIN, config, all, size), null, t -> t.train(job.get(), to));
  }

  private String identity(Spec.Treebank treebank, TrainingConfig config) {
    return inputs.sample(treebank, config).stats().summary()
        + (treebank.dev().isEmpty() ? "" : inputs.gold(treebank.dev(), config).stats().summary());
  }

  private Run stageOne(String encoder, Variant.StageOne stage, long seed) {
    TrainingConfig config = stage.hasOwnSeed() ? stage.config() : stage.config().withSeed(seed);
    CorpusStats data = inputs.stats(stage.data(), Set.of());
    TrainingJob job = new TrainingJob(encoder, stage.data().files(), List.of(), null, config);
    Destination to = destination("stage-one", encoder + config.describe() + data.summary());
    EncoderFacts size = inputs.size(encoder, config);
    return run(
        to,
        size,
        words(Phase.PRETRAIN, config, data, size),
        null,
        trainer -> trainer.pretrain(job, stage.data().sentences(), to));
  }

  /** A piece takes six operations for each of a layer's 12 · hidden² weights. */
  private static Run run(
      Destination to,
      EncoderFacts size,
      double words,
      @Nullable Run first,
      Consumer<Trainer> training) {
    double operations =
        words * PIECES_PER_WORD * 6 * 12 * size.layers() * size.hidden() * size.hidden();
    return new Run(to.folder(), words, operations, first, training);
  }

  private static double words(
      Phase phase, TrainingConfig config, CorpusStats data, EncoderFacts size) {
    config.requireCountable(phase, data);
    return config.estimateWords(
        phase, data, Recipe.Sizes.of(size.layers(), size.hidden(), data.words()));
  }

  private Destination destination(String kind, String identity) {
    return new Destination(out.resolve(kind).resolve(digest(identity)), Destination.Mode.RESUME, 0);
  }

  private List<Path> files(Spec.Treebank treebank, Sample sample) {
    if (treebank.sample() == 0) {
      return treebank.train();
    }
    Path file = out.resolve("samples").resolve(digest(sample.stats().summary()) + ".conllu");
    String text = sample.trees().stream().map(Sentence::toConllu).collect(Collectors.joining());
    Ranks.onFirst(() -> Disk.write(file, text));
    return List.of(file);
  }
}
