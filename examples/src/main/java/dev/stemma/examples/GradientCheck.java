package dev.stemma.examples;

import dev.stemma.autograd.Step;
import dev.stemma.autograd.Var;
import dev.stemma.nn.Initializer;
import dev.stemma.nn.Parameter;
import dev.stemma.nn.Parameters;
import dev.stemma.tensor.Device;
import dev.stemma.tensor.DeviceOptions;
import dev.stemma.tensor.Tensor;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;

/**
 * Checks the gradients of a {@link Highway} layer against their definition: nudge one cell up and
 * down, and see how far the loss moves.
 */
final class GradientCheck {
  /** With less, fp32's rounding drowns the difference. With more, the loss's curvature shows. */
  private static final float NUDGE = 1f / 128;

  static final double TOLERANCE = 1e-3;

  private GradientCheck() {}

  public static void main(String[] arguments) {
    try (Device device = Device.open(DeviceOptions.defaults().withName("cpu"));
        Parameters parameters = new Parameters(device)) {
      // As a parameter, the input has its gradient checked too.
      Parameter input = parameters.names().weight("input", Initializer.normal(1), 3, 4);
      Highway layer = parameters.names().under("highway").add(new Highway(4));
      parameters.initialize(1);
      Function<Step, Var> loss =
          step -> layer.forward(Var.of(step, input.in(step))).crossEntropy(2, 0, 3);

      Map<String, Double> errors = errors(device, parameters, loss);

      errors.forEach((name, error) -> System.out.printf("%-24s off by %.1e%n", name, error));
      if (!errors.values().stream().allMatch(error -> error < TOLERANCE)) {
        throw new AssertionError(
            "The tape's gradients are wrong where they are off by " + TOLERANCE + " or more");
      }
      System.out.println("The tape's gradients are right.");
    }
  }

  /** For each parameter, the widest gap between the tape's gradient and the measured slope. */
  static Map<String, Double> errors(
      Device device, Parameters parameters, Function<Step, Var> loss) {
    try (Step step = sameStep(device)) {
      loss.apply(step).backward();
    }
    Map<String, Double> errors = new LinkedHashMap<>();
    parameters
        .valuesByName()
        .forEach(
            (name, value) -> {
              float[] gradient =
                  Objects.requireNonNull(parameters.gradientsByName().get(name)).toArray();
              for (int i = 0; i < gradient.length; i++) {
                double measured = slope(device, value.region(i, 1), loss);
                errors.merge(name, Math.abs(gradient[i] - measured), Math::max);
              }
            });
    return errors;
  }

  /** (loss(cell + h) - loss(cell - h)) / 2h. */
  private static double slope(Device device, Tensor cell, Function<Step, Var> loss) {
    float original = cell.item();
    cell.set(original + NUDGE);
    double above = value(device, loss);
    cell.set(original - NUDGE);
    double below = value(device, loss);
    cell.set(original);
    return (above - below) / (2 * NUDGE);
  }

  private static float value(Device device, Function<Step, Var> loss) {
    try (Step step = sameStep(device)) {
      return loss.apply(step).item();
    }
  }

  /** One seed and one number, so a layer with dropout would drop the same cells each time. */
  private static Step sameStep(Device device) {
    return Step.training(device, 1, 0);
  }
}
