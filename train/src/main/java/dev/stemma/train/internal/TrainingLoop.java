package dev.stemma.train.internal;

import dev.stemma.parser.Sentence;
import dev.stemma.parser.internal.model.ParserModel;
import dev.stemma.parser.internal.store.ModelFolder;
import dev.stemma.parser.internal.store.Records;
import dev.stemma.tensor.Device;
import dev.stemma.tensor.InvalidInputException;
import dev.stemma.tensor.spi.Autocast;
import dev.stemma.train.DivergedException;
import dev.stemma.train.TrainingListener;
import dev.stemma.train.TrainingListener.Evaluation;
import dev.stemma.train.TrainingListener.Progress;
import dev.stemma.train.internal.Checkpoint.Position;
import dev.stemma.train.internal.data.Survey;
import dev.stemma.transformer.Encoder;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.SequencedMap;
import org.jspecify.annotations.Nullable;

/** Takes a stage through its epochs, from its start or its last checkpoint. */
final class TrainingLoop {
  private static final Duration BETWEEN_CHECKPOINTS = Duration.ofMinutes(3);

  /** A longer run logs every second step, every third and so on. */
  private static final long MOST_LOGGED_STEPS = 20_000;

  private static final double WORDS_COUNTED_IN_SILENCE = 2e7;

  private final Stage stage;
  private final Plan plan;
  private final Learner learner;
  private final RunFolder folder;
  private final long checkpointSteps;
  private final TrainingListener listener;
  private final @Nullable String encoderCommit;
  private long steps;
  private double bestScore;
  private boolean adapting;
  private long lastCheckpointNanos = System.nanoTime();

  /** {@code training.json}: how a model was made, and the step whose weights it has. */
  private record Provenance(
      Map<String, String> settings,
      @Nullable String encoderCommit,
      Optimization optimization,
      long step) {}

  private TrainingLoop(
      Stage stage,
      Plan plan,
      Learner learner,
      RunFolder folder,
      long checkpointSteps,
      TrainingListener listener) {
    this.stage = stage;
    this.plan = plan;
    this.learner = learner;
    this.folder = folder;
    this.encoderCommit = folder.encoderCommit(stage.settings().get("encoder"));
    this.checkpointSteps = checkpointSteps;
    this.listener = listener;
  }

  static void run(
      Device device,
      Stage stage,
      RunFolder folder,
      long checkpointSteps,
      TrainingListener listener) {
    Method method = stage.method();
    Path saved = folder.checkpoint().exists() ? folder.checkpoint().open() : null;
    try (Autocast _ = RunPrecision.begin(device, folder);
        ParserModel model =
            saved == null
                ? stage.firstModel(device)
                : ModelFolder.read(device, saved, method.encoderOptions())) {
      Encoder encoder = model.encoder();
      int layers = encoder.layerCount();
      int hidden = encoder.hiddenSize();
      if (Plan.estimateWords(stage.phase(), method, stage.corpus().survey(), layers, hidden)
          > WORDS_COUNTED_IN_SILENCE) {
        listener.noted("Counting the steps");
      }
      Position from =
          saved == null
              ? new Position(0, Position.NO_SCORE, 0, stage.origin().isAdapted())
              : Checkpoint.position(saved);
      Method chosen =
          from.adapting() ? method.forAdapting(stage.corpus().survey(), layers, hidden) : method;
      Plan plan = Plan.of(stage.phase(), chosen, stage.corpus(), layers, hidden);
      try (Learner learner = new Learner(model, plan.optimization(), method.seed())) {
        if (saved != null) {
          Checkpoint.restore(saved, from, learner, plan);
        }
        new TrainingLoop(stage, plan, learner, folder, checkpointSteps, listener).goOn(from);
      }
    }
    RunPrecision.calibrate(device, stage, folder, listener);
    folder.finish();
  }

  private void goOn(Position from) {
    steps = from.steps();
    bestScore = from.bestScore();
    adapting = from.adapting();
    Survey data = stage.corpus().survey();
    listener.started(
        new TrainingListener.Start(
            stage.phase(),
            learner.model().settings().tasks(),
            data.sentences(),
            data.words(),
            plan.epochs(),
            plan.steps(),
            steps));
    if (bestScore >= 0 && !folder.holdsGoodModel()) {
      // With nothing to keep, that score must not stop a later epoch from being saved.
      listener.noted(
          "The best model so far, in %s, is missing or damaged. The epochs to come choose another."
              .formatted(folder.model()));
      bestScore = Position.NO_SCORE;
    }
    try (MetricsLog log = new MetricsLog(RunFolder.metrics(folder.model()), from.logBytes())) {
      if (steps == 0 && stage.origin() instanceof Origin.StageOne first) {
        log.addAll(RunFolder.metrics(first.folder()));
      }
      long epochEnd = 0;
      for (int epoch = 0; epoch < plan.epochs(); epoch++) {
        long epochStart = epochEnd;
        epochEnd += plan.epochSteps().get(epoch);
        if (steps < epochEnd) {
          finishEpoch(epoch, epochStart, epochEnd, log);
        }
      }
    }
    if (stage.dev().isEmpty()) {
      publish();
    }
  }

  private void finishEpoch(int epoch, long start, long end, MetricsLog log) {
    plan.batches()
        .forEach(
            epoch,
            end - start,
            (batch, number) -> {
              if (start + number == steps) {
                step(batch, epoch + 1, log);
                if (steps == end && !stage.dev().isEmpty()) {
                  evaluate(epoch + 1, log);
                }
                checkpointIfDue(log);
              }
            });
    if (steps != end) {
      throw new InvalidInputException(
          "The training files have changed during the run. Restore them, and pass --resume.");
    }
  }

  private void step(List<Sentence> batch, int epoch, MetricsLog log) {
    long started = System.nanoTime();
    double rate = plan.optimization().encoderRate() * plan.optimization().schedule().factor(steps);
    Learner.Result result = learner.learn(batch, steps++);
    if (!Float.isFinite(result.loss()) || !Float.isFinite(result.gradientNorm())) {
      throw new DivergedException(steps);
    }
    int words = batch.stream().mapToInt(sentence -> sentence.words().size()).sum();
    long speed = Math.round(words * 1e9 / (System.nanoTime() - started));
    Progress progress = new Progress(stage.phase(), epoch, steps, result.loss(), speed);
    if (steps % Math.ceilDiv(plan.steps(), MOST_LOGGED_STEPS) == 0) {
      log.add(progress, result.gradientNorm(), rate);
    }
    listener.stepped(progress);
  }

  private void evaluate(int epoch, MetricsLog log) {
    SequencedMap<String, Double> scores = DevScores.of(learner.model(), stage.dev());
    double score = scores.firstEntry().getValue();
    Evaluation evaluation = new Evaluation(stage.phase(), epoch, steps, scores, score > bestScore);
    if (evaluation.best()) {
      bestScore = score;
      publish();
    }
    log.add(evaluation);
    listener.evaluated(evaluation);
  }

  private void publish() {
    requireFiniteWeights();
    folder.publish(
        files -> {
          ModelFolder.write(learner.model(), files);
          Provenance provenance =
              new Provenance(stage.settings(), encoderCommit, plan.optimization(), steps);
          Records.write(files.resolve("training.json"), provenance);
        });
  }

  private void checkpointIfDue(MetricsLog log) {
    boolean due =
        checkpointSteps > 0
            ? steps % checkpointSteps == 0
            : System.nanoTime() - lastCheckpointNanos > BETWEEN_CHECKPOINTS.toNanos();
    if (steps < plan.steps()) {
      Cancellation.check(listener, () -> checkpoint(log));
      if (due) {
        checkpoint(log);
      }
    }
  }

  private void checkpoint(MetricsLog log) {
    requireFiniteWeights();
    folder.checkpoint().save(learner, new Position(steps, bestScore, log.syncedBytes(), adapting));
    lastCheckpointNanos = System.nanoTime();
  }

  /** An update can ruin the weights a step before the loss shows it. */
  private void requireFiniteWeights() {
    if (!learner.hasFiniteWeights()) {
      throw new DivergedException(steps);
    }
  }
}
