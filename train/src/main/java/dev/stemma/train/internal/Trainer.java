package dev.stemma.train.internal;

import dev.stemma.nn.Optimizer;
import dev.stemma.nn.OptimizerSettings;
import dev.stemma.parser.Task;
import dev.stemma.parser.internal.model.ParserModel;
import dev.stemma.parser.internal.store.BundledModel;
import dev.stemma.parser.internal.store.ModelFolder;
import dev.stemma.parser.internal.store.ModelName;
import dev.stemma.parser.internal.store.SegmenterFiles;
import dev.stemma.tensor.Device;
import dev.stemma.tensor.InvalidInputException;
import dev.stemma.tensor.internal.files.AtomicFolder;
import dev.stemma.train.Phase;
import dev.stemma.train.TrainingListener;
import dev.stemma.train.internal.data.Corpus;
import dev.stemma.train.internal.data.GoldCorpus;
import dev.stemma.train.internal.data.StreamedCorpus;
import dev.stemma.train.internal.data.UnionCorpus;
import dev.stemma.train.internal.loop.Destination;
import dev.stemma.train.internal.loop.Ranks;
import dev.stemma.train.internal.loop.RunFolder;
import dev.stemma.train.internal.loop.SettingNames;
import dev.stemma.train.internal.loop.TrainStep;
import dev.stemma.transformer.EncoderOptions;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Trains parsers, in one stage or two. All input is checked before a folder is touched. Each method
 * tells whether it trained, which it does not when asked to resume a finished run.
 */
public final class Trainer {
  private final Device device;
  private final TrainingListener listener;
  private final ParserRun parser;
  private final boolean allowUnknownWords;

  /** For a caller that has checked that the encoder reads the data. */
  public Trainer(Device device, TrainingListener listener) {
    this(device, listener, null, true);
  }

  /** With the user's optimiser, if there is one, in place of the recipes' AdamW. */
  public Trainer(
      Device device,
      TrainingListener listener,
      @Nullable BiFunction<Device, OptimizerSettings, Optimizer> optimizer,
      boolean allowUnknownWords) {
    TrainStep.requireTrainable(device);
    this.device = device;
    this.listener = listener;
    this.parser = new ParserRun(device, listener, optimizer);
    this.allowUnknownWords = allowUnknownWords;
  }

  /** Trains on gold data. */
  public boolean train(TrainingJob job, Destination out) {
    return onGold(job, out, (plain, _) -> plain);
  }

  /**
   * Goes on training the model whose folder or hub name is the job's encoder, decoder and all.
   * Where no folder of that name holds a model, "english" and "multilingual" are the bundled ones.
   */
  public boolean trainFurther(TrainingJob job, Destination out) {
    return BundledModel.named(job.encoder())
        .map(bundled -> bundled.read(folder -> trainFurther(folder, job, out)))
        .orElseGet(() -> trainFurther(ModelName.resolve(job.encoder()), job, out));
  }

  private boolean trainFurther(Path folder, TrainingJob job, Destination out) {
    return onGold(
        job,
        out,
        (plain, encoders) -> {
          InitialWeights.Keeps keeps = InitialWeights.Keeps.CLASSES;
          if (plain.hasParser()
              && !out.resumes()
              && suitsAdapting(ModelFolder.open(folder), plain, encoders)) {
            keeps =
                job.config().tasks().isEmpty()
                    ? InitialWeights.Keeps.ADAPTED_HEADS
                    : InitialWeights.Keeps.ADAPTED_CLASSES;
          }
          ParserStage stage =
              plain.from(new InitialWeights.Trained(folder, keeps), Map.of("from", job.encoder()));
          stage.settings().keySet().removeAll(Set.of("encoder", "decoder"));
          return stage;
        });
  }

  /** The old model is tried whole, also where the new one keeps fewer of its layers. */
  private boolean suitsAdapting(Path files, ParserStage stage, EncoderCache encoders) {
    try (EncoderCache whole = new EncoderCache(device, EncoderOptions.defaults())) {
      boolean cut = stage.config().sets(Hyperparameter.LAYERS);
      return Adaptation.suits(cut ? whole : encoders, files, stage.corpus());
    }
  }

  /** Runs stage two alone, from a folder that {@link #pretrain} left. */
  public boolean trainAfter(Path stageOne, Transfer transfer, TrainingJob job, Destination out) {
    return onGold(
        job,
        out,
        (plain, _) ->
            plain.from(
                new InitialWeights.StageOne(stageOne, transfer),
                Map.of("transfer", SettingNames.of(transfer))));
  }

  /** Runs stage one alone, on the first so many of the job's training trees. */
  public boolean pretrain(TrainingJob job, long sentences, Destination out) {
    out.requireFree();
    ParserStage stage =
        stage(Phase.PRETRAIN, job, stream(job.train(), job, sentences, job.config().tasks()));
    try (EncoderCache encoders = encodersFor(job)) {
      return run(stage, out, encoders, _ -> stage);
    }
  }

  /** Trains on auto-parsed trees, then on gold data. */
  public boolean train(TrainingJob job, Pretraining first, Destination out) {
    TrainingConfig firstConfig =
        job.config().forStageOne(first.decoderBefore(job.config().decoder()));
    out.requireFree();
    GoldCorpus gold = gold(job);
    ParserStage plain = stage(Phase.TRAIN, job, gold);
    if (!plain.hasParser()) {
      throw new InvalidInputException(
          "A segmenter has no first stage. Drop `pretrain`, or add a task.");
    }
    Corpus autoParsed = stream(first.files(), job, first.sentences(), gold.stats().tasks());
    ParserStage whole =
        plain.from(
            plain.initial(),
            Map.of(
                "pretrain", autoParsed.stats().summary(),
                "pretrain-decoder", SettingNames.of(firstConfig.decoder()),
                "transfer", SettingNames.of(first.transfer())));
    var firstJob =
        new TrainingJob(
            plain.job().encoder(), first.files(), List.of(), job.encoding(), firstConfig);
    try (EncoderCache encoders = encodersFor(job)) {
      return run(
          whole,
          out,
          encoders,
          folder -> {
            if (first.transfer() == Transfer.UNION) {
              return whole.on(new UnionCorpus(autoParsed, gold));
            }
            Path kept = folder.inside(ParserRun.STAGE_ONE);
            if (folder.checkpoint() == null && !Destination.isFinished(kept)) {
              ParserStage stage = ParserStage.of(Phase.PRETRAIN, firstJob, autoParsed);
              var to = new Destination(kept, Destination.Mode.RESUME, out.checkpointSteps());
              try (RunFolder inner = RunFolder.claim(to, stage.settings())) {
                parser.run(stage, inner, encoders);
              }
            }
            return whole.from(new InitialWeights.StageOne(kept, first.transfer()), Map.of());
          });
    }
  }

  private boolean onGold(
      TrainingJob job, Destination out, BiFunction<ParserStage, EncoderCache, ParserStage> start) {
    out.requireFree();
    try (EncoderCache encoders = encodersFor(job)) {
      ParserStage stage = start.apply(stage(Phase.TRAIN, job, gold(job)), encoders);
      return run(stage, out, encoders, _ -> stage);
    }
  }

  /** Trains the segmenter, and then the stage that {@code last} gives, perhaps after another. */
  private boolean run(
      ParserStage stage,
      Destination out,
      EncoderCache encoders,
      Function<RunFolder, ParserStage> last) {
    if (out.isDone(parser.identity(stage))) {
      return false;
    }
    check(stage, out, encoders);
    try (RunFolder folder = RunFolder.claim(out, parser.identity(stage))) {
      if (stage.corpus() instanceof GoldCorpus gold) {
        Ranks.onFirst(() -> trainSegmenter(stage, gold, folder));
      }
      if (stage.hasParser()) {
        parser.run(last.apply(folder), folder, encoders);
      } else {
        Consumer<Path> copy =
            files ->
                earlierModel(stage)
                    .ifPresent(old -> ModelFolder.copyParser(ModelFolder.open(old), files));
        Ranks.onFirst(() -> folder.saveModel(SegmenterRun.beside(copy, folder), 0));
        parser.finish(stage, folder, true);
      }
    }
    return true;
  }

  /** A model that is trained further keeps its segmenter, even if that is not among the tasks. */
  private void trainSegmenter(ParserStage stage, GoldCorpus gold, RunFolder folder) {
    Optional<Path> from = earlierModel(stage);
    if (gold.stats().tasks().contains(Task.SEGMENT)) {
      new SegmenterRun(gold, stage.dev(), stage.config(), from.orElse(null))
          .run(device, SegmenterRun.in(folder), listener);
    } else if (folder.checkpoint() == null) {
      from.map(ModelFolder::open)
          .filter(SegmenterFiles::areIn)
          .ifPresent(
              old ->
                  AtomicFolder.replace(
                      SegmenterRun.in(folder), files -> SegmenterFiles.copy(old, files)));
    }
  }

  private static Optional<Path> earlierModel(ParserStage stage) {
    return stage.initial() instanceof InitialWeights.Trained(Path folder, _)
        ? Optional.of(folder)
        : Optional.empty();
  }

  /** The heads are built on trial, since a mistake must not cost what overwriting would drop. */
  private void check(ParserStage stage, Destination out, EncoderCache encoders) {
    stage.config().requireCountable(stage.phase(), stage.corpus().stats());
    if (!out.resumes()) {
      if (stage.hasParser()) {
        ParserModel trial = stage.firstModel(encoders);
        trial.heads().close();
        EncoderChoice.requireReadable(
            trial.encoder().tokenizer(), stage.corpus(), allowUnknownWords, listener);
      } else {
        earlierModel(stage).ifPresent(ModelFolder::open);
      }
      out.requireSpares(stage.initial().folder());
    }
  }

  /** A segmenter alone needs no encoder. */
  private ParserStage stage(Phase phase, TrainingJob job, Corpus corpus) {
    if (!job.encoder().equals(EncoderChoice.OPEN)) {
      return ParserStage.of(phase, job, corpus);
    }
    boolean needed = !corpus.stats().tasks().equals(Set.of(Task.SEGMENT));
    return ParserStage.of(
        phase, job.withEncoder(needed ? EncoderChoice.choose(corpus, listener) : "none"), corpus);
  }

  private EncoderCache encodersFor(TrainingJob job) {
    return new EncoderCache(device, job.config().encoderOptions());
  }

  private static GoldCorpus gold(TrainingJob job) {
    return new GoldCorpus(job.train(), job.dictionaries(), job.encoding(), job.config().tasks());
  }

  private Corpus stream(List<Path> files, TrainingJob job, long sentences, Set<Task> tasks) {
    listener.noted("Reading the auto-parsed trees");
    StreamedCorpus corpus = new StreamedCorpus(files, job.encoding(), sentences, tasks);
    corpus.warning().ifPresent(listener::noted);
    if (sentences != Pretraining.ALL_SENTENCES && corpus.stats().sentences() < sentences) {
      listener.noted(
          "Stage one has only %d of the %d sentences asked for."
              .formatted(corpus.stats().sentences(), sentences));
    }
    return corpus;
  }
}
