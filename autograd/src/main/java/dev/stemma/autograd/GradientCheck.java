package dev.stemma.autograd;

import dev.stemma.tensor.Device;
import dev.stemma.tensor.Scope;
import dev.stemma.tensor.Tensor;
import dev.stemma.tensor.spi.Backend;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.random.RandomGenerator;

/**
 * Compares the tape's gradients with central differences, as {@code torch.autograd.gradcheck} does.
 * It takes two forward passes for each element, so keep the tensors small and their values near 1,
 * and use a device that computes in fp32. Dropout is allowed, since every pass has the same masks.
 */
public final class GradientCheck {
  /** With less, fp32's rounding drowns the difference. With more, curvature shows. */
  private static final float NUDGE = 1f / 128;

  private static final double TOLERANCE = 1e-3;
  private static final float EARLIER_GRADIENT = 0.5f;

  private GradientCheck() {}

  /**
   * Checks an operation's gradient by each input. The tape treats a watched tensor, a computed one
   * and a constant each in its own way, so every input takes every part.
   *
   * @throws AssertionError naming the first element that is off by more than 1e-3 · (1 + its slope)
   */
  public static void verify(BiFunction<Step, Tensor[], Tensor> operation, Tensor... inputs) {
    for (int i = 0; i < inputs.length; i++) {
      double[] slopes = slopes(step -> operation.apply(step, inputs), inputs[i]);
      for (boolean alone : List.of(false, true)) {
        for (boolean computed : List.of(false, true)) {
          compare(
              "input " + i,
              gradient(operation, inputs, i, alone, computed),
              EARLIER_GRADIENT,
              slopes);
        }
      }
    }
  }

  /**
   * Checks a model's gradient by each of its parameters, and leaves the gradients zero.
   *
   * @param values as {@code Parameters.valuesByName} gives them
   * @param gradients as {@code Parameters.gradientsByName} gives them
   */
  public static void verify(
      Function<Step, Tensor> model, Map<String, Tensor> values, Map<String, Tensor> gradients) {
    Device device = values.values().iterator().next().device();
    Runnable clear = () -> gradients.values().forEach(g -> Backend.of(device).fill(g, 0));
    clear.run();
    try (Step step = sameStep(device)) {
      step.backward(weightedSum(step, model.apply(step)));
      gradients.forEach(
          (name, g) ->
              compare(
                  name, g.toArray(), 0, slopes(model, Objects.requireNonNull(values.get(name)))));
    } finally {
      clear.run();
    }
  }

  private static void compare(String name, float[] gradient, float earlier, double[] slopes) {
    for (int i = 0; i < slopes.length; i++) {
      if (!(Math.abs(gradient[i] - earlier - slopes[i]) <= TOLERANCE * (1 + Math.abs(slopes[i])))) {
        throw new AssertionError(
            "At element %d of %s the tape gives %s, but the slope is %s"
                .formatted(i, name, gradient[i] - earlier, (float) slopes[i]));
      }
    }
  }

  private static float[] gradient(
      BiFunction<Step, Tensor[], Tensor> operation,
      Tensor[] inputs,
      int input,
      boolean alone,
      boolean computed) {
    Device device = inputs[input].device();
    // Whatever reads an element before writing it will find NaN.
    try (Scope earlier = device.scope()) {
      earlier.filled(Float.NaN, 1 << 13);
    }
    try (Step step = sameStep(device)) {
      Tensor[] x = inputs.clone();
      Tensor[] gradients = new Tensor[x.length];
      for (int i = 0; i < x.length; i++) {
        if (i == input || !alone) {
          gradients[i] = step.scope().filled(EARLIER_GRADIENT, x[i].shape());
          step.watch(x[i], gradients[i]);
          x[i] = computed ? Elementwise.scale(step, x[i], 1) : x[i];
        }
      }
      Tensor sum = weightedSum(step, operation.apply(step, x));
      if (step.tape().tracks(sum)) {
        step.backward(sum);
      }
      return gradients[input].toArray();
    }
  }

  private static double[] slopes(Function<Step, Tensor> result, Tensor input) {
    double[] slopes = new double[Math.toIntExact(input.size())];
    for (int i = 0; i < slopes.length; i++) {
      Tensor element = input.region(i, 1);
      float value = element.item();
      float[] above = resultAt(result, element, value + NUDGE);
      float[] below = resultAt(result, element, value - NUDGE);
      element.set(value);
      float[] weights = weights(above.length);
      for (int j = 0; j < above.length; j++) {
        slopes[i] += ((double) above[j] - below[j]) * weights[j] / (2 * NUDGE);
      }
    }
    return slopes;
  }

  private static float[] resultAt(Function<Step, Tensor> result, Tensor element, float value) {
    element.set(value);
    try (Step step = sameStep(element.device())) {
      return result.apply(step).toArray();
    }
  }

  /** A plain sum would hide a gradient that lands on the wrong element. */
  private static Tensor weightedSum(Step step, Tensor y) {
    Tensor weights = step.scope().of(weights(Math.toIntExact(y.size())), y.shape());
    return Reductions.sum(step, Elementwise.multiply(step, y, weights));
  }

  private static float[] weights(int count) {
    RandomGenerator random = new SplittableRandom(1);
    float[] weights = new float[count];
    for (int i = 0; i < count; i++) {
      weights[i] = random.nextFloat(0.5f, 1.5f) * (random.nextBoolean() ? 1 : -1);
    }
    return weights;
  }

  private static Step sameStep(Device device) {
    return Step.training(device, 7, 3);
  }
}
