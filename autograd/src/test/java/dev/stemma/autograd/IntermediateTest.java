package dev.stemma.autograd;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.stemma.kernels.internal.cuda.EmulatedCuda;
import dev.stemma.tensor.Device;
import dev.stemma.tensor.DeviceOptions;
import dev.stemma.tensor.DeviceOptions.Precision;
import dev.stemma.tensor.Offsets;
import dev.stemma.tensor.Tensor;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.BiFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The ways of an {@link Intermediate} that BERT's layer does not take, on the CUDA device. */
class IntermediateTest {
  private static final int ROWS = 5;

  /**
   * Each linear layer has so many outputs, and attention comes between the second and the third.
   */
  @ParameterizedTest
  @CsvSource({
    "16, 24, 2, NONE", // A bias is still owed where a linear layer follows.
    "16, 24, 4, GELU", // Heads of 2 are no whole quads.
    "12, 36, 3, TANH", // Rows that are no whole 16 bytes.
    "16, 24, 1, SILU" // No kernel has this activation.
  })
  void valuesAndGradientsAreThoseOfFp32(int first, int second, int heads, Activation activation) {
    try (EmulatedCuda cuda = new EmulatedCuda(Precision.BF16);
        Device reference = Device.open(DeviceOptions.defaults().withName("reference"))) {
      List<float[]> actual = run(cuda.device(), first, second, heads, activation);
      List<float[]> expected = run(reference, first, second, heads, activation);

      for (int i = 0; i < expected.size(); i++) {
        float[] wanted = expected.get(i);
        double largest =
            IntStream.range(0, wanted.length)
                .mapToDouble(e -> Math.abs(wanted[e]))
                .max()
                .orElseThrow();
        assertThat(actual.get(i))
            .as("tensor %d", i)
            .containsExactly(wanted, within((float) (0.02 * largest)));
      }
    }
  }

  @Test
  void aSecondUseIsRefusedOnEveryDevice() {
    try (Device device = Device.open(DeviceOptions.defaults().withName("reference"));
        Step step = Step.inference(device)) {
      Intermediate x = Intermediate.of(step.scope().filled(1, 2));
      x.toTensor(step);

      assertThatThrownBy(() -> x.toTensor(step)).hasMessageContaining("used once");
    }
  }

  private static List<float[]> run(
      Device device, int first, int second, int heads, Activation activation) {
    Random random = new Random(1);
    List<Tensor> results = new ArrayList<>();
    try (Step step = Step.training(device, 1, 0)) {
      BiFunction<Integer, Integer, Tensor> watched =
          (rows, columns) -> {
            float[] values = new float[rows * columns];
            IntStream.range(0, values.length)
                .forEach(i -> values[i] = random.nextFloat(-0.5f, 0.5f));
            Tensor x = step.scope().of(values, rows, columns);
            results.add(step.scope().filled(0, rows, columns));
            step.watch(x, results.getLast());
            return x;
          };
      Intermediate x = Intermediate.of(watched.apply(ROWS, 8));
      x = Products.linear(step, x, watched.apply(first, 8), watched.apply(1, first), activation);
      x =
          Products.linear(
              step, x, watched.apply(second, first), watched.apply(1, second), Activation.NONE);
      x = Attention.over(Offsets.of(step.scope(), 3, 2), heads).attend(step, x);
      x =
          Products.linear(
              step, x, watched.apply(8, second / 3), watched.apply(1, 8), Activation.NONE);
      Tensor y = x.toTensor(step);
      results.add(y);
      step.backward(Losses.crossEntropy(step, y, 0, 1, 2, 3, 4));
      return results.stream().map(Tensor::toArray).toList();
    }
  }
}
