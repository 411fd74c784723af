package dev.stemma.examples;

import dev.stemma.autograd.Elementwise;
import dev.stemma.autograd.Step;
import dev.stemma.tensor.Device;
import dev.stemma.tensor.Formula;
import dev.stemma.tensor.Tensor;
import java.util.Arrays;

/**
 * An operation of one's own, log(1 + exp(x)). It is one formula, from which each device makes its
 * own code, for the result and for the gradient.
 */
final class Softplus {
  /** As max(x, 0) + log(1 + exp(-|x|)), which cannot overflow. */
  static final Formula SOFTPLUS =
      Formula.of("softplus", x -> x.maximum(0).add(x.abs().neg().exp().log1p()));

  private Softplus() {}

  static Tensor softplus(Step step, Tensor x) {
    return Elementwise.apply(step, SOFTPLUS, x);
  }

  public static void main(String[] arguments) {
    try (Device device = Device.open();
        Step step = Step.inference(device)) {
      Tensor x = step.scope().of(new float[] {-100, -2, 0, 0.5f, 3}, 5);
      System.out.println(
          "On " + device.name() + ": " + Arrays.toString(softplus(step, x).toArray()));
      dev.stemma.autograd.GradientCheck.verify((s, inputs) -> softplus(s, inputs[0]), x);
      System.out.println("Its gradient is right.");
    }
  }
}
