package dev.stemma.train.internal;

import dev.stemma.nn.OptimizerSettings;
import dev.stemma.nn.Schedule;
import dev.stemma.parser.Sentence;
import dev.stemma.parser.internal.model.ParserModel;
import dev.stemma.tensor.ProcessGroup;
import dev.stemma.train.internal.loop.TrainStep;

/** The optimiser of a test that takes a parser through single steps. */
record Optimization(
    long steps, double encoderRate, double headRate, double warmUp, double clipNorm, boolean lazy) {
  TrainStep<Sentence, ?> step(ParserModel model, ProcessGroup group, long seed) {
    ParserLoss loss = new ParserLoss(model);
    OptimizerSettings rates =
        loss.rates(encoderRate, headRate)
            .withSchedule(Schedule.warmUpThenDecay(steps, warmUp))
            .withClipNorm(clipNorm);
    return loss.step(group, rates, TrainStep.adamW(lazy), seed);
  }
}
