package dev.stemma.train.internal;

import dev.stemma.parser.Task;
import dev.stemma.parser.internal.store.BundledModel;
import dev.stemma.parser.internal.store.ModelFolder;
import dev.stemma.parser.internal.store.SealedFolder;
import dev.stemma.parser.internal.store.SegmenterFiles;
import dev.stemma.tensor.Device;
import dev.stemma.tensor.InvalidInputException;
import dev.stemma.train.Phase;
import dev.stemma.train.TrainingListener;
import dev.stemma.train.internal.data.Corpus;
import dev.stemma.train.internal.data.GoldCorpus;
import dev.stemma.train.internal.data.StreamedCorpus;
import dev.stemma.train.internal.data.UnionCorpus;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;

/**
 * Trains parsers, in one stage or two. All input is checked before a folder is touched. Each method
 * tells whether it trained, which it does not when asked to resume a finished run.
 */
public final class Trainer {
  private final Device device;
  private final TrainingListener listener;

  public Trainer(Device device, TrainingListener listener) {
    RunPrecision.requireTrainable(device);
    this.device = device;
    this.listener = listener;
  }

  /** Whether a folder holds a model whose run has ended. */
  public static boolean isFinished(Path folder) {
    return RunFolder.isFinished(folder);
  }

  /** Trains on gold data. */
  public boolean train(Job job, Destination out) {
    return onGold(job, out, UnaryOperator.identity());
  }

  /**
   * Goes on training the model whose folder is the job's encoder, decoder and all. Where no folder
   * of that name holds a model, "english" is the bundled one.
   */
  public boolean trainFurther(Job job, Destination out) {
    Path folder = Path.of(job.encoder());
    return job.encoder().equals("english") && !SealedFolder.exists(folder)
        ? BundledModel.read(bundled -> trainFurther(bundled, job, out))
        : trainFurther(folder, job, out);
  }

  private boolean trainFurther(Path folder, Job job, Destination out) {
    return onGold(
        job,
        out,
        plain -> {
          Origin.Keeps keeps = Origin.Keeps.CLASSES;
          if (plain.hasParser()
              && !RunFolder.resumes(out)
              && Adaptation.suits(device, ModelFolder.open(folder), plain.corpus())) {
            keeps =
                job.method().tasks().isEmpty()
                    ? Origin.Keeps.ADAPTED_HEADS
                    : Origin.Keeps.ADAPTED_CLASSES;
          }
          Stage stage =
              plain.from(new Origin.Trained(folder, keeps), Map.of("from", job.encoder()));
          stage.settings().keySet().removeAll(Set.of("encoder", "decoder"));
          return stage;
        });
  }

  /** Runs stage two alone, from a folder that {@link #pretrain} left. */
  public boolean trainAfter(Path stageOne, Transfer transfer, Job job, Destination out) {
    return onGold(
        job,
        out,
        plain ->
            plain.from(
                new Origin.StageOne(stageOne, transfer), Map.of("transfer", Flags.of(transfer))));
  }

  /** Runs stage one alone, on the first so many of the job's training trees. */
  public boolean pretrain(Job job, long sentences, Destination out) {
    if (!RunFolder.needsRun(out)) {
      return false;
    }
    Stage stage =
        Stage.of(Phase.PRETRAIN, job, stream(job.train(), job, sentences, job.method().tasks()));
    try (RunFolder folder = claim(stage, out)) {
      TrainingLoop.run(device, stage, folder, out.checkpointSteps(), listener);
    }
    return true;
  }

  /** Trains on auto-parsed trees, then on gold data. */
  public boolean train(Job job, Pretraining first, Destination out) {
    Method firstMethod = job.method().forStageOne(first.decoderBefore(job.method().decoder()));
    if (!RunFolder.needsRun(out)) {
      return false;
    }
    GoldCorpus gold = gold(job);
    Stage plain = Stage.of(Phase.TRAIN, job, gold);
    if (!plain.hasParser()) {
      throw new InvalidInputException(
          "A segmenter has no first stage. Drop --pretrain, or add a task.");
    }
    Corpus autoParsed = stream(first.files(), job, first.sentences(), gold.survey().tasks());
    Stage whole =
        plain.from(
            plain.origin(),
            Map.of(
                "pretrain", autoParsed.survey().summary(),
                "pretrain-decoder", Flags.of(firstMethod.decoder()),
                "transfer", Flags.of(first.transfer())));
    try (RunFolder folder = claim(whole, out)) {
      trainSegmenter(whole, gold, folder);
      Stage last = whole.on(new UnionCorpus(autoParsed, gold));
      if (first.transfer() != Transfer.UNION) {
        Destination firstOut = out.resuming(folder.stageOne());
        if (!folder.checkpoint().exists() && RunFolder.needsRun(firstOut)) {
          Job firstJob =
              new Job(job.encoder(), first.files(), List.of(), job.encoding(), firstMethod);
          Stage stage = Stage.of(Phase.PRETRAIN, firstJob, autoParsed);
          try (RunFolder inner = RunFolder.claim(firstOut, stage.settings())) {
            TrainingLoop.run(device, stage, inner, out.checkpointSteps(), listener);
          }
        }
        last = whole.from(new Origin.StageOne(folder.stageOne(), first.transfer()), Map.of());
      }
      TrainingLoop.run(device, last, folder, out.checkpointSteps(), listener);
    }
    return true;
  }

  private boolean onGold(Job job, Destination out, UnaryOperator<Stage> origin) {
    if (!RunFolder.needsRun(out)) {
      return false;
    }
    GoldCorpus gold = gold(job);
    Stage stage = origin.apply(Stage.of(Phase.TRAIN, job, gold));
    try (RunFolder folder = claim(stage, out)) {
      trainSegmenter(stage, gold, folder);
      if (stage.hasParser()) {
        TrainingLoop.run(device, stage, folder, out.checkpointSteps(), listener);
      } else {
        folder.publish(
            files ->
                earlierModel(stage)
                    .ifPresent(from -> ModelFolder.copyParser(ModelFolder.open(from), files)));
        RunPrecision.calibrate(device, stage, folder, listener);
        folder.finish();
      }
    }
    return true;
  }

  /** A model that is trained further keeps its segmenter, even if that is not among the tasks. */
  private void trainSegmenter(Stage stage, GoldCorpus gold, RunFolder folder) {
    Optional<Path> from = earlierModel(stage);
    if (gold.survey().tasks().contains(Task.SEGMENT)) {
      new SegmenterRun(gold, stage.dev(), stage.method(), from.orElse(null))
          .run(device, folder.segmenter(), listener);
    } else if (!folder.checkpoint().exists()) {
      from.map(ModelFolder::open)
          .filter(SegmenterFiles::areIn)
          .ifPresent(
              old ->
                  SealedFolder.replace(
                      folder.segmenter(), files -> SegmenterFiles.copy(old, files)));
    }
  }

  private static Optional<Path> earlierModel(Stage stage) {
    return stage.origin() instanceof Origin.Trained(Path folder, _)
        ? Optional.of(folder)
        : Optional.empty();
  }

  /**
   * The model is built once on trial, since a mistake must not cost what --overwrite would drop.
   */
  private RunFolder claim(Stage stage, Destination out) {
    Plan.requireCountable(stage.phase(), stage.method(), stage.corpus().survey());
    if (!RunFolder.resumes(out)) {
      if (stage.hasParser()) {
        stage.firstModel(device).close();
      } else {
        earlierModel(stage).ifPresent(ModelFolder::open);
      }
      RunFolder.requireSpares(out, stage.origin().folder());
    }
    return RunFolder.claim(out, stage.settings());
  }

  private static GoldCorpus gold(Job job) {
    return new GoldCorpus(job.train(), job.dictionaries(), job.encoding(), job.method().tasks());
  }

  private Corpus stream(List<Path> files, Job job, long sentences, Set<Task> tasks) {
    listener.noted("Reading the auto-parsed trees");
    StreamedCorpus corpus = new StreamedCorpus(files, job.encoding(), sentences, tasks);
    corpus.warning().ifPresent(listener::noted);
    if (sentences != Pretraining.ALL_SENTENCES && corpus.survey().sentences() < sentences) {
      listener.noted(
          "Stage one has only %d of the %d sentences asked for."
              .formatted(corpus.survey().sentences(), sentences));
    }
    return corpus;
  }
}
