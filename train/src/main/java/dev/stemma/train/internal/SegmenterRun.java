package dev.stemma.train.internal;

import dev.stemma.parser.Sentence;
import dev.stemma.parser.Task;
import dev.stemma.parser.internal.segment.Rescorer;
import dev.stemma.parser.internal.segment.Segmenter;
import dev.stemma.parser.internal.store.ModelFolder;
import dev.stemma.parser.internal.store.SegmenterFiles;
import dev.stemma.tensor.Device;
import dev.stemma.tensor.ProcessGroup;
import dev.stemma.tensor.internal.files.AtomicFolder;
import dev.stemma.tensor.spi.Backend;
import dev.stemma.train.Phase;
import dev.stemma.train.TrainingListener;
import dev.stemma.train.TrainingListener.Start;
import dev.stemma.train.internal.data.CorpusStats;
import dev.stemma.train.internal.data.GoldCorpus;
import dev.stemma.train.internal.loop.EpochLoop;
import dev.stemma.train.internal.loop.Epochs;
import dev.stemma.train.internal.loop.RunFolder;
import dev.stemma.train.internal.loop.TrainStep;
import dev.stemma.train.internal.segment.SegmenterLearner;
import dev.stemma.transformer.Encoder;
import dev.stemma.transformer.EncoderOptions;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.LongBinaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Trains a run's segmenter. It takes minutes and owes nothing to the parser, so it comes first, has
 * no checkpoints, and waits in the run's folder for each model that is saved.
 *
 * @param from a model whose segmenter, if it has one, is the starting point
 */
record SegmenterRun(
    GoldCorpus corpus, List<Sentence> dev, TrainingConfig config, @Nullable Path from) {
  /** A run that {@code maxSteps} cuts short does not wait for a whole segmenter. */
  private static final int STEPS_PER_PARSER_STEP = 10;

  private static final int STEPS_PER_RESCORER_STEP = 3;

  /** A trial run, whose segmenter is cut to fewer steps, gets no new rescorer. */
  private static final int FEWEST_STEPS = 1_000;

  /** Where the segmenter waits. */
  static Path in(RunFolder run) {
    return run.inside("segmenter");
  }

  /** Writes a model's files, and then those of the run's segmenter if it has one. */
  static Consumer<Path> beside(Consumer<Path> model, RunFolder run) {
    return AtomicFolder.exists(in(run))
        ? model.andThen(files -> SegmenterFiles.copy(AtomicFolder.open(in(run)), files))
        : model;
  }

  void run(Device device, Path folder, TrainingListener listener) {
    if (AtomicFolder.exists(folder)) {
      AtomicFolder.open(folder);
      return;
    }
    Path earlier = from == null ? null : ModelFolder.open(from);
    try (Segmenter old =
            earlier != null && SegmenterFiles.areIn(earlier)
                ? SegmenterFiles.read(device, earlier)
                : null;
        SegmenterLearner learner =
            new SegmenterLearner(device, corpus, config.seed(), this::steps, old)) {
      train(device, learner, listener);
      AtomicFolder.replace(folder, files -> SegmenterFiles.write(learner.segmenter(), files));
    }
  }

  /**
   * Gives a finished model's segmenter a rescorer, which reads its encoder and so comes last.
   *
   * @param nearlySameEncoder whether the rescorer of the earlier model still fits
   */
  void addRescorer(
      Device device, Path folder, boolean nearlySameEncoder, TrainingListener listener) {
    Path files = ModelFolder.open(folder);
    Path earlier = from == null || !nearlySameEncoder ? null : ModelFolder.open(from);
    boolean goesOn = earlier != null && SegmenterFiles.hasRescorer(earlier);
    boolean learns =
        corpus.stats().tasks().contains(Task.SEGMENT)
            && (goesOn
                || config.sets(Hyperparameter.RESCORER_STEPS)
                || steps(FEWEST_STEPS, FEWEST_STEPS) >= FEWEST_STEPS);
    if (!(goesOn || learns) || !ModelFolder.hasParser(files) || SegmenterFiles.hasRescorer(files)) {
      return;
    }
    Consumer<Segmenter> save =
        whole ->
            AtomicFolder.replace(
                folder,
                to -> {
                  ModelFolder.copyParser(files, to);
                  SegmenterFiles.write(whole, to);
                });
    try (Segmenter segmenter = SegmenterFiles.read(device, files);
        Encoder encoder = ModelFolder.encoder(device, files, EncoderOptions.defaults());
        Rescorer old = earlier == null ? null : SegmenterFiles.rescorer(device, encoder, earlier)) {
      if (!learns) {
        save.accept(segmenter.rescoredBy(old));
        return;
      }
      encoder.parameters().freeze();
      listener.noted("Training the segmenter's rescorer");
      LongBinaryOperator length =
          (epoch, usual) ->
              (long)
                  config.get(
                      Hyperparameter.RESCORER_STEPS,
                      Math.ceil((double) steps(epoch, usual) / STEPS_PER_RESCORER_STEP));
      try (var learner =
          SegmenterLearner.ofRescorer(segmenter, encoder, corpus, config.seed(), length, old)) {
        train(device, learner, listener);
        save.accept(learner.segmenter());
      }
    }
  }

  private void train(Device device, SegmenterLearner learner, TrainingListener listener) {
    try (var step =
        new TrainStep<>(
            device,
            ProcessGroup.alone(),
            learner,
            learner.optimizerSettings(),
            TrainStep.adamW(true),
            config.seed(),
            1)) {
      step.computeIn(Backend.of(device).precision());
      CorpusStats data = corpus.stats();
      var epochs = new Epochs<>(learner.batches(), List.of(learner.steps()));
      var start =
          new Start(
              Phase.SEGMENT,
              Set.of(Task.SEGMENT),
              data.sentences(),
              data.words(),
              1,
              epochs.total(),
              0);
      new EpochLoop<>(step, epochs, start, () -> DevScores.of(learner.segmenter(), dev), listener)
          .run();
    }
  }

  /** With no parser in the run, {@code epochs} and {@code maxSteps} count for the segmenter. */
  private long steps(long perEpoch, long usual) {
    double most = config.mostSteps();
    double steps = Math.min((double) usual, most * STEPS_PER_PARSER_STEP);
    if (corpus.stats().tasks().size() == 1) {
      steps =
          config.sets(Hyperparameter.EPOCHS)
              ? Math.min(most, config.get(Hyperparameter.EPOCHS, 1) * perEpoch)
              : config.get(Hyperparameter.MAX_STEPS, (double) usual);
    }
    return Math.max(1, (long) config.get(Hyperparameter.SEGMENTER_STEPS, steps));
  }
}
