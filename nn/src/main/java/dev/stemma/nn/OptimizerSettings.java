package dev.stemma.nn;

import java.util.List;
import java.util.stream.Stream;

/**
 * What every optimiser is told.
 *
 * @param groups a parameter that is in several follows the last
 * @param schedule scales all rates, update by update
 * @param weightDecay of weights and embeddings, not of biases and norms
 * @param clipNorm all gradients are scaled down together when their norm passes this
 */
public record OptimizerSettings(
    List<ParameterGroup> groups, Schedule schedule, double weightDecay, double clipNorm) {
  /** Refuses numbers that would silently ruin a run. */
  public OptimizerSettings {
    groups = List.copyOf(groups);
    notNegative("A weight decay", weightDecay);
    if (!(clipNorm > 0)) {
      throw new IllegalArgumentException("Gradients cannot be clipped to a norm of " + clipNorm);
    }
  }

  /** With constant rates, no weight decay and no clipping. */
  public static OptimizerSettings of(ParameterGroup... groups) {
    return new OptimizerSettings(List.of(groups), Schedule.constant(), 0, Float.MAX_VALUE);
  }

  /** With one more group. */
  public OptimizerSettings with(ParameterGroup group) {
    return new OptimizerSettings(
        Stream.concat(groups.stream(), Stream.of(group)).toList(), schedule, weightDecay, clipNorm);
  }

  /** With another schedule. */
  public OptimizerSettings withSchedule(Schedule factors) {
    return new OptimizerSettings(groups, factors, weightDecay, clipNorm);
  }

  /** With another weight decay. */
  public OptimizerSettings withWeightDecay(double decay) {
    return new OptimizerSettings(groups, schedule, decay, clipNorm);
  }

  /** With another limit to the gradients' norm. */
  public OptimizerSettings withClipNorm(double maxNorm) {
    return new OptimizerSettings(groups, schedule, weightDecay, maxNorm);
  }

  static double notNegative(String what, double value) {
    if (!(value >= 0 && Double.isFinite(value))) {
      throw new IllegalArgumentException(what + " cannot be " + value);
    }
    return value;
  }
}
