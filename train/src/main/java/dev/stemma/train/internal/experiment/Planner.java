package dev.stemma.train.internal.experiment;

import dev.stemma.parser.Sentence;
import dev.stemma.parser.Task;
import dev.stemma.parser.internal.io.ConlluWriter;
import dev.stemma.parser.internal.store.Disk;
import dev.stemma.parser.internal.store.ModelFolder;
import dev.stemma.parser.internal.store.Sha256;
import dev.stemma.tensor.Device;
import dev.stemma.tensor.InvalidInputException;
import dev.stemma.train.Phase;
import dev.stemma.train.internal.Destination;
import dev.stemma.train.internal.Job;
import dev.stemma.train.internal.Knob;
import dev.stemma.train.internal.Method;
import dev.stemma.train.internal.Plan;
import dev.stemma.train.internal.Pretraining;
import dev.stemma.train.internal.Trainer;
import dev.stemma.train.internal.Transfer;
import dev.stemma.train.internal.data.GoldCorpus;
import dev.stemma.train.internal.data.StreamedCorpus;
import dev.stemma.train.internal.data.Survey;
import dev.stemma.transformer.Encoder;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Finds the runs behind each figure. On the way it reads all data and loads every encoder once. */
final class Planner {
  /** In English, with the special pieces. */
  private static final double PIECES_PER_WORD = 1.3;

  private static final long SAMPLE_SEED = 0;

  private final Device device;
  private final Path out;
  private final Map<List<Path>, GoldCorpus> gold = new HashMap<>();
  private final Map<List<?>, Survey> autoParsed = new HashMap<>();
  private final Map<List<?>, EncoderSize> encoders = new HashMap<>();
  private final Map<Spec.Treebank, Sample> samples = new HashMap<>();

  private record EncoderSize(int layers, int hidden) {}

  private record Sample(List<Sentence> trees, Survey survey) {}

  Planner(Device device, Path out) {
    this.device = device;
    this.out = out;
  }

  GoldCorpus gold(List<Path> files) {
    return gold.computeIfAbsent(files, _ -> new GoldCorpus(files, null, Set.of(Task.TREE)));
  }

  /** The run whose model is scored. */
  Run plan(Spec.Treebank treebank, Variant variant, long seed) {
    Variant.StageOne first = variant.stageOne();
    if (first != null && first.isLast()) {
      return stageOne(variant.encoder(), first, seed);
    }
    Sample sample = samples.computeIfAbsent(treebank, this::draw);
    Method method = variant.method().withSeed(seed);
    String identity = variant.encoder() + method.describe() + sample.survey.summary();
    if (!treebank.dev().isEmpty()) {
      identity += gold(treebank.dev()).survey().summary();
    }
    Supplier<Job> job =
        () -> new Job(variant.encoder(), files(treebank, sample), treebank.dev(), null, method);
    EncoderSize size = size(variant.encoder(), method);

    if (first == null) {
      Destination to = destination("runs", identity);
      return run(
          to,
          size,
          words(Phase.TRAIN, method, sample.survey, size),
          null,
          t -> t.train(job.get(), to));
    }
    Transfer transfer = first.data().transfer();
    if (transfer == Transfer.UNION) {
      Survey both = Survey.union(survey(first.data()), sample.survey);
      Destination to = destination("runs", identity + transfer + both.summary());
      return run(
          to,
          size,
          words(Phase.TRAIN, method, both, size),
          null,
          t -> t.train(job.get(), first.data(), to));
    }
    Run before = stageOne(variant.encoder(), first, seed);
    Destination to = destination("runs", identity + transfer + before.folder().getFileName());
    return run(
        to,
        size,
        words(Phase.TRAIN, method, sample.survey, size),
        before,
        trainer -> trainer.trainAfter(before.folder(), transfer, job.get(), to));
  }

  static String digest(String identity) {
    Sha256 sum = new Sha256();
    sum.add(identity);
    return sum.finish().substring(0, 16);
  }

  private Run stageOne(String encoder, Variant.StageOne stage, long seed) {
    Method method = stage.hasOwnSeed() ? stage.method() : stage.method().withSeed(seed);
    Survey data = survey(stage.data());
    Job job = new Job(encoder, stage.data().files(), List.of(), null, method);
    Destination to = destination("stage-one", encoder + method.describe() + data.summary());
    EncoderSize size = size(encoder, method);
    return run(
        to,
        size,
        words(Phase.PRETRAIN, method, data, size),
        null,
        trainer -> trainer.pretrain(job, stage.data().sentences(), to));
  }

  /** A piece takes six operations for each of a layer's 12 · hidden² weights. */
  private static Run run(
      Destination to,
      EncoderSize size,
      double words,
      @Nullable Run first,
      Consumer<Trainer> training) {
    double operations = words * PIECES_PER_WORD * 6 * 12 * size.layers * size.hidden * size.hidden;
    return new Run(to.folder(), words, operations, first, training);
  }

  private static double words(Phase phase, Method method, Survey data, EncoderSize size) {
    Plan.requireCountable(phase, method, data);
    return Plan.estimateWords(phase, method, data, size.layers, size.hidden);
  }

  private Destination destination(String kind, String identity) {
    return new Destination(out.resolve(kind).resolve(digest(identity)), Destination.Mode.RESUME, 0);
  }

  private Survey survey(Pretraining data) {
    return autoParsed.computeIfAbsent(
        List.of(data.files(), data.sentences()),
        _ -> new StreamedCorpus(data.files(), null, data.sentences(), Set.of()).survey());
  }

  private EncoderSize size(String encoder, Method method) {
    return encoders.computeIfAbsent(
        List.of(encoder, method.knobs().getOrDefault(Knob.LAYERS, 0.0)),
        _ -> {
          try (Encoder loaded = ModelFolder.loadEncoder(device, encoder, method.encoderOptions())) {
            return new EncoderSize(loaded.layerCount(), loaded.hiddenSize());
          }
        });
  }

  private Sample draw(Spec.Treebank treebank) {
    GoldCorpus all = gold(treebank.train());
    if (treebank.sample() > all.trees().size()) {
      throw new InvalidInputException(
          "%s: there are %d trees, too few for a sample of %d. Lower it."
              .formatted(treebank.train().getFirst(), all.trees().size(), treebank.sample()));
    }
    List<Sentence> trees =
        treebank.sample() == 0
            ? all.trees()
            : GoldCorpus.shuffle(all.trees(), SAMPLE_SEED).subList(0, (int) treebank.sample());
    return new Sample(trees, Survey.of(trees, Set.of(Task.TREE)));
  }

  private List<Path> files(Spec.Treebank treebank, Sample sample) {
    if (treebank.sample() == 0) {
      return treebank.train();
    }
    Path file = out.resolve("samples").resolve(digest(sample.survey.summary()) + ".conllu");
    Disk.write(file, sample.trees.stream().map(ConlluWriter::format).collect(Collectors.joining()));
    return List.of(file);
  }
}
