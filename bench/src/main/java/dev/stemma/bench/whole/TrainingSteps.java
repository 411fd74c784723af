package dev.stemma.bench.whole;

import dev.stemma.nn.OptimizerSettings;
import dev.stemma.nn.Schedule;
import dev.stemma.parser.Sentence;
import dev.stemma.parser.internal.model.Labels;
import dev.stemma.parser.internal.model.ParserModel;
import dev.stemma.tensor.Device;
import dev.stemma.tensor.ProcessGroup;
import dev.stemma.tensor.spi.Backend;
import dev.stemma.train.internal.ParserLoss;
import dev.stemma.train.internal.loop.TrainStep;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Training steps. The model lives until its device is closed. */
public final class TrainingSteps {
  /** More than any benchmark takes, so the rates rise for 50 steps and then hardly fall. */
  private static final int STEPS = 1_000_000;

  private final TrainStep<Sentence, ?> learner;
  private long steps;
  private @Nullable Supplier<TrainStep.Result> unread;

  /** With {@code lazy}, AdamW updates only the word embeddings that a batch has used. */
  public TrainingSteps(Device device, String encoder, Labels labels, boolean lazy) {
    this(Models.untrained(device, encoder, labels), lazy);
  }

  public TrainingSteps(ParserModel model, boolean lazy) {

    ParserLoss loss = new ParserLoss(model);
    OptimizerSettings rates =
        loss.rates(5e-5, 1e-3)
            .withSchedule(Schedule.warmUpThenDecay(STEPS, 50.0 / STEPS))
            .withClipNorm(5);
    learner = loss.step(ProcessGroup.alone(), rates, TrainStep.adamW(lazy), 1);
    learner.computeIn(Backend.of(model.device()).precision());
  }

  /** Tokenizes, runs forward and backward, clips and updates. Returns the loss. */
  public float step(List<Sentence> batch) {

    return learner.run(batch, steps++).get().loss();
  }

  /** As a training run takes a step: it waits only for the loss of the one before. */
  public void queue(List<Sentence> batch) {

    readLate(learner.run(batch, steps++));
  }

  private void readLate(@Nullable Supplier<TrainStep.Result> next) {
    if (unread != null) {
      var _ = unread.get();
    }
    unread = next;
  }

  /** Throws unless a few steps on one batch lower its loss. */
  public void requireLearns(List<Sentence> batch) {
    float first = step(batch);
    for (int i = 0; i < 10; i++) {
      if (step(batch) < first) {
        return;
      }
    }
    throw new IllegalStateException(
        "The timed training is wrong: its loss does not fall from " + first);
  }

  /** Returns the words learnt from. */
  public int pass(List<List<Sentence>> batches) {
    batches.forEach(this::queue);
    readLate(null);
    return batches.stream().mapToInt(Sample::words).sum();
  }
}
