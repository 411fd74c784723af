package dev.stemma.train.internal;

import dev.stemma.nn.AdamW;
import dev.stemma.parser.Sentence;
import dev.stemma.parser.internal.model.ParserModel;
import dev.stemma.tensor.ProcessGroup;
import dev.stemma.train.internal.loop.TrainStep;
import java.util.List;

/** A parser that tests take through single steps. */
record Learner(ParserModel model, TrainStep<Sentence, ?> step) implements AutoCloseable {
  Learner(ParserModel model, Optimization optimization, long seed) {
    this(model, optimization.step(model, ProcessGroup.alone(), seed));
  }

  TrainStep.Result learn(List<Sentence> batch, long number) {
    return step.run(batch, number).get();
  }

  AdamW optimizer() {
    return (AdamW) step.optimizer();
  }

  @Override
  public void close() {
    step.close();
  }
}
