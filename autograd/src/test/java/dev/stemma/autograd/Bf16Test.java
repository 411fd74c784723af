package dev.stemma.autograd;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.stemma.autograd.SelfAttention.RelativeTerms;
import dev.stemma.kernels.internal.cuda.EmulatedCuda;
import dev.stemma.tensor.Device;
import dev.stemma.tensor.DeviceOptions;
import dev.stemma.tensor.DeviceOptions.Precision;
import dev.stemma.tensor.ElementType;
import dev.stemma.tensor.Offsets;
import dev.stemma.tensor.Tensor;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Models that ask for nothing, with bf16 activations on the CUDA device, beside fp32. */
class Bf16Test {
  private static final int ROWS = 5;
  private static final EmulatedCuda CUDA = new EmulatedCuda(Precision.BF16);

  @AfterAll
  static void close() {
    CUDA.close();
  }

  /** Each linear layer has so many outputs, and attention comes after the second. */
  @ParameterizedTest
  @CsvSource({
    "16, 24, 2, NONE", // A bias is still owed where a linear layer follows.
    "16, 24, 4, GELU", // Heads of 2 are no whole quads.
    "12, 36, 3, TANH" // Rows that are no whole 16 bytes.
  })
  void linearLayersAndAttention(int first, int second, int heads, Activation activation) {
    assertAsInFp32(
        m ->
            m.attention(heads)
                .attend(m.linear(m.linear(m.input(), first).activate(activation), second)));
  }

  @Test
  void aRotaryAndGatedLayerStaysInBf16BetweenItsProducts() {
    assertAsInFp32(
        m -> {
          Rotary rotary = new Rotary(m.step, new int[] {0, 1, 2, 0, 1}, 1, 8, 100);
          List<Var> qkv = m.linear(m.input(), 24).chunk(3, 1);
          Var attended =
              m.attention(1)
                  .attend(rotary.rotate(qkv.get(0)), rotary.rotate(qkv.get(1)), qkv.get(2));
          List<Var> inner = m.linear(m.narrow(attended), 16).chunk(2, 1);
          return m.narrow(inner.get(0).gelu().mul(inner.get(1)).dropout(0.25f));
        });
  }

  @Test
  void relativeAttentionTakesBf16AndARowThatWasAdded() {
    assertAsInFp32(
        m -> {
          Var qkv = m.input().linear(m.watched(24, 8), null);
          Var queries = qkv.narrow(1, 0, 8);
          var terms =
              new RelativeTerms(
                  queries.add(m.watched(1, 8)).tensor(),
                  m.watched(5, 8).tensor(),
                  m.step.scope().ofInts(0, 0, 1, 0, 1),
                  m.linear(queries, 2).tensor());
          return m.narrow(m.attention(2).withRelative(terms).attend(qkv.add(m.watched(1, 24))));
        });
  }

  @Test
  void aResultMayBeUsedManyTimesAndByAnyOperation() {
    assertAsInFp32(
        m -> {
          Var x = m.linear(m.input(), 24);
          Var attended = m.attention(2).attend(x);
          Var normalized = x.layerNorm(m.watched(1, 24), m.watched(1, 24), 1e-2f);
          Var odd = x.narrow(1, 3, 5);
          return Var.cat(
              1,
              m.linear(x, 8),
              attended,
              m.linear(attended, 8),
              m.linear(attended, 3),
              normalized,
              odd,
              x.softmax(1));
        });
  }

  private static void assertAsInFp32(Function<Model, Var> model) {
    try (Device reference = Device.open(DeviceOptions.defaults().withName("reference"))) {
      List<float[]> actual = run(CUDA.device(), model);
      List<float[]> expected = run(reference, model);
      for (int i = 0; i < expected.size(); i++) {
        float[] wanted = expected.get(i);
        double largest =
            IntStream.range(0, wanted.length)
                .mapToDouble(e -> Math.abs(wanted[e]))
                .max()
                .orElseThrow();
        assertThat(largest).isPositive();
        assertThat(actual.get(i))
            .as("tensor %d", i)
            .containsExactly(wanted, within((float) (0.02 * largest)));
      }
    }
  }

  /** The gradients, and then the result. */
  private static List<float[]> run(Device device, Function<Model, Var> body) {
    try (Step step = Step.training(device, 1, 0)) {
      Model model = new Model(step, new Random(1), new ArrayList<>());
      Var y = model.linear(body.apply(model), 8);
      y.crossEntropySum(0, 1, 2, 3, 4).backward();
      model.results.add(y.tensor());
      return model.results.stream().map(Tensor::toArray).toList();
    }
  }

  private record Model(Step step, Random random, List<Tensor> results) {
    Var watched(int rows, int columns) {
      float[] values = new float[rows * columns];
      IntStream.range(0, values.length).forEach(i -> values[i] = random.nextFloat(-0.5f, 0.5f));
      Tensor x = step.scope().of(values, rows, columns);
      results.add(step.scope().filled(0, rows, columns));
      step.watch(x, results.getLast());
      return Var.of(step, x);
    }

    Var input() {
      return watched(ROWS, 8);
    }

    Var linear(Var x, int outputs) {
      return x.linear(watched(outputs, x.size(1)), watched(1, outputs));
    }

    Attention attention(int heads) {
      return Attention.over(Offsets.of(step.scope(), 3, 2), heads);
    }

    /** Requires that a GPU keeps x in bf16. */
    Var narrow(Var x) {
      assertThat(x.compact().type())
          .isEqualTo(step.arithmetic() == Precision.BF16 ? ElementType.BF16 : ElementType.F32);
      return x;
    }
  }
}
