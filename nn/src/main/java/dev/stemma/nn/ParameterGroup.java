package dev.stemma.nn;

import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Parameters that share a peak rate, and perhaps a weight decay. Immutable. */
public final class ParameterGroup {
  final Parameters parameters;
  final Predicate<String> names;
  final double rate;
  final @Nullable Double decay;

  private ParameterGroup(
      Parameters parameters, Predicate<String> names, double rate, @Nullable Double decay) {
    this.parameters = parameters;
    this.names = names;
    this.rate = rate;
    this.decay = decay;
  }

  /** All of these that are not frozen. */
  public static ParameterGroup of(Parameters parameters, double rate) {
    return new ParameterGroup(
        parameters, _ -> true, OptimizerSettings.notNegative("A rate", rate), null);
  }

  /** The set that it is drawn from. */
  public Parameters parameters() {
    return parameters;
  }

  /** Its peak rate. */
  public double rate() {
    return rate;
  }

  /** Only those with such names. */
  public ParameterGroup only(Predicate<String> wanted) {
    return new ParameterGroup(parameters, names.and(wanted), rate, decay);
  }

  /** In place of the optimiser's own. It too leaves biases and norms alone. */
  public ParameterGroup withWeightDecay(double own) {
    return new ParameterGroup(
        parameters, names, rate, OptimizerSettings.notNegative("A weight decay", own));
  }
}
