package dev.stemma.train.internal;

import dev.stemma.nn.AdamW;
import dev.stemma.nn.Optimizer;
import dev.stemma.nn.OptimizerSettings;
import dev.stemma.nn.ParameterGroup;
import dev.stemma.nn.Schedule;
import dev.stemma.parser.internal.model.ParserModel;
import dev.stemma.tensor.Device;
import java.util.List;

/**
 * The optimiser's settings in one run.
 *
 * @param warmUp the share of the steps over which the rates rise, before they fall to zero
 */
public record Optimization(
    long steps,
    double encoderRate,
    double headRate,
    double warmUp,
    double clipNorm,
    boolean lazyEmbeddings) {
  private static final double WEIGHT_DECAY = 0.01;

  OptimizerSettings settings(ParserModel model) {
    return new OptimizerSettings(
        List.of(
            ParameterGroup.of(model.encoder().parameters(), encoderRate),
            ParameterGroup.of(model.heads(), headRate)),
        Schedule.warmUpThenDecay(steps, warmUp),
        WEIGHT_DECAY,
        clipNorm);
  }

  Optimizer adamW(Device device, OptimizerSettings settings) {
    return AdamW.builder(settings).lazyEmbeddings(lazyEmbeddings).build(device);
  }
}
