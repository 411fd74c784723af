package dev.stemma.train.internal;

import dev.stemma.parser.Sentence;
import dev.stemma.parser.Task;
import dev.stemma.parser.internal.segment.Segmenter;
import dev.stemma.parser.internal.store.ModelFolder;
import dev.stemma.parser.internal.store.SealedFolder;
import dev.stemma.parser.internal.store.SegmenterFiles;
import dev.stemma.tensor.Device;
import dev.stemma.tensor.spi.Autocast;
import dev.stemma.train.DivergedException;
import dev.stemma.train.Phase;
import dev.stemma.train.TrainingListener;
import dev.stemma.train.internal.data.GoldCorpus;
import dev.stemma.train.internal.data.Survey;
import dev.stemma.train.internal.segment.SegmenterLearner;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Trains a run's segmenter. It takes minutes and owes nothing to the parser, so it comes first, has
 * no checkpoints, and waits in the run's folder for each model that is saved.
 *
 * @param from a model whose segmenter, if it has one, is the starting point
 */
record SegmenterRun(GoldCorpus corpus, List<Sentence> dev, Method method, @Nullable Path from) {
  /** A run that {@code --max-steps} cuts short does not wait for a whole segmenter. */
  private static final int STEPS_PER_PARSER_STEP = 10;

  void run(Device device, Path folder, TrainingListener listener) {
    if (SealedFolder.exists(folder)) {
      SealedFolder.open(folder);
      return;
    }
    Path earlier = from == null ? null : ModelFolder.open(from);
    try (Autocast _ = Autocast.fastest(device);
        Segmenter old =
            earlier != null && SegmenterFiles.areIn(earlier)
                ? SegmenterFiles.read(device, earlier)
                : null;
        SegmenterLearner learner =
            new SegmenterLearner(device, corpus, method.seed(), this::steps, old)) {
      Survey data = corpus.survey();
      listener.started(
          new TrainingListener.Start(
              Phase.SEGMENT,
              Set.of(Task.SEGMENT),
              data.sentences(),
              data.words(),
              1,
              learner.steps(),
              0));
      for (long step = 0; step < learner.steps(); step++) {
        long started = System.nanoTime();
        float loss = learner.learn(step);
        if (!Float.isFinite(loss)) {
          throw new DivergedException(step + 1);
        }
        long speed = Math.round(learner.lastWords() * 1e9 / (System.nanoTime() - started));
        listener.stepped(new TrainingListener.Progress(Phase.SEGMENT, 1, step + 1, loss, speed));
        Cancellation.check(listener, () -> {});
      }
      if (!dev.isEmpty()) {
        listener.evaluated(
            new TrainingListener.Evaluation(
                Phase.SEGMENT, 1, learner.steps(), DevScores.of(learner.segmenter(), dev), true));
      }
      SealedFolder.replace(folder, files -> SegmenterFiles.write(learner.segmenter(), files));
    }
  }

  /**
   * With no parser in the run, {@code --epochs} and {@code --max-steps} count for the segmenter.
   */
  private long steps(long perEpoch, long usual) {
    double most = method.get(Knob.MAX_STEPS, Double.POSITIVE_INFINITY);
    double steps = Math.min((double) usual, most * STEPS_PER_PARSER_STEP);
    if (corpus.survey().tasks().size() == 1) {
      steps =
          method.sets(Knob.EPOCHS)
              ? Math.min(most, method.get(Knob.EPOCHS, 1) * perEpoch)
              : method.get(Knob.MAX_STEPS, (double) usual);
    }
    return Math.max(1, (long) method.get(Knob.SEGMENTER_STEPS, steps));
  }
}
