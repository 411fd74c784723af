package dev.stemma.nn;

import static dev.stemma.autograd.Elementwise.add;
import static dev.stemma.autograd.Elementwise.scale;

import dev.stemma.autograd.Step;
import dev.stemma.tensor.Device;
import dev.stemma.tensor.Tensor;
import java.util.List;

/** Stochastic gradient descent as PyTorch has it: weight decay is a part of the gradient. */
public final class Sgd extends AbstractOptimizer {
  private final float momentum;

  /** With a momentum in [0, 1). With none it has no state. */
  public Sgd(Device device, OptimizerSettings settings, double momentum) {
    super(device, settings, stateNames(momentum));
    this.momentum = (float) momentum;
  }

  private static List<String> stateNames(double momentum) {
    if (!(momentum >= 0 && momentum < 1)) {
      throw new IllegalArgumentException("A momentum lies in [0, 1), unlike " + momentum);
    }
    return momentum == 0 ? List.of() : List.of("velocity");
  }

  @Override
  protected void apply(Step step, Update update) {
    Tensor weights = update.weights();
    Tensor direction = add(step, update.gradients(), scale(step, weights, update.decay()));
    for (Tensor velocity : update.state()) {
      direction = add(step, direction, scale(step, velocity, momentum));
      velocity.copyFrom(direction);
    }
    weights.copyFrom(add(step, weights, scale(step, direction, -update.rate())));
  }
}
