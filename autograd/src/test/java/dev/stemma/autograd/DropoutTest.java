package dev.stemma.autograd;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.stemma.tensor.Device;
import dev.stemma.tensor.DeviceOptions;
import dev.stemma.tensor.Offsets;
import dev.stemma.tensor.Tensor;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DropoutTest {
  private static final int ELEMENTS = 10_000;

  private final Device device = Device.open(DeviceOptions.defaults().withName("reference"));

  @AfterEach
  void close() {
    device.close();
  }

  @Test
  void dropsItsShareAndKeepsTheMean() {
    float[] mask = masks(1, 0, 0.2f).getFirst();
    assertThat(mask).containsOnly(0, 1.25f);
    assertThat(share(i -> mask[i] == 0)).isCloseTo(0.2, within(0.015));
  }

  @Test
  void theSeedAndTheStepFixTheMasks() {
    assertThat(masks(1, 5, 0.5f)).containsExactlyElementsOf(masks(1, 5, 0.5f));
  }

  @Test
  void masksOfOtherCallsStepsAndSeedsAreIndependent() {
    List<float[]> masks = new ArrayList<>(masks(1, 0, 0.5f));
    masks.addAll(masks(1, 1, 0.5f));
    masks.addAll(masks(2, 0, 0.5f));
    for (int a = 0; a < masks.size(); a++) {
      for (float[] other : masks.subList(0, a)) {
        float[] mask = masks.get(a);
        assertThat(share(i -> mask[i] == other[i])).isCloseTo(0.5, within(0.02));
      }
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 64, 384, 768})
  void neighbouringElementsAndRowsAreIndependent(int distance) {
    float[] mask = masks(3, 0, 0.5f).getFirst();
    assertThat(share(i -> mask[i] == mask[(i + distance) % ELEMENTS])).isCloseTo(0.5, within(0.02));
  }

  @Test
  void theNormDropsItsInputButNotTheResidual() {
    try (Step fused = Step.training(device, 1, 0);
        Step plain = Step.training(device, 1, 0)) {
      Tensor x = fused.scope().of(new float[] {1, 2, 3, 4, 5, 6, 7, 8}, 2, 4);
      Tensor residual = fused.scope().of(new float[] {2, 7, 1, 8, 2, 8, 1, 8}, 2, 4);
      Tensor ones = fused.scope().filled(1, 4);
      Tensor sum = Elementwise.add(plain, Elementwise.dropout(plain, x, 0.5f), residual);
      assertThat(Norms.addNorm(fused, x, 0.5f, residual, ones, ones, 1e-5f).toArray())
          .containsExactly(Norms.addNorm(plain, sum, 0, null, ones, ones, 1e-5f).toArray());
    }
  }

  @Test
  void attentionDropsWeightsAfterTheSoftmax() {
    // Equal scores give every key 1/16, and one-hot values show each weight in an element of its
    // own.
    int n = 16;
    float[] qkv = new float[n * 3 * n];
    for (int row = 0; row < n; row++) {
      qkv[row * 3 * n + 2 * n + row] = 1;
    }
    try (Step step = Step.training(device, 1, 0)) {
      Offsets one = Offsets.of(step.scope(), n);
      Tensor weights = SelfAttention.attend(step, step.scope().of(qkv, n, 3 * n), one, 1, 0.5f);
      assertThat(weights.toArray()).containsOnly(0, 2f / n);
      assertThat(Reductions.sum(step, weights).item() / n).isCloseTo(1, within(0.2f));
    }
  }

  @Test
  void splittingABatchChangesNoMask() {
    int[] lengths = {5, 2, 9, 3};
    List<Float> inParts = new ArrayList<>(dropped(lengths, 0));
    inParts.addAll(dropped(lengths, 1, 2));
    inParts.addAll(dropped(lengths, 3));

    assertThat(inParts).isEqualTo(dropped(lengths, 0, 1, 2, 3));
    assertThat(dropped(new int[] {4, 4}, 0)).isNotEqualTo(dropped(new int[] {4, 4}, 1));
  }

  /** Some of a batch's sequences, after each of the three kinds of dropout. */
  private List<Float> dropped(int[] lengths, int... places) {
    try (Step whole = Step.training(device, 1, 0)) {
      Offsets sequences =
          Offsets.of(whole.scope(), IntStream.of(places).map(p -> lengths[p]).toArray());
      Step step = whole.withPlaces(places).over(sequences);
      Tensor qkv = Elementwise.dropout(step, step.scope().filled(1, sequences.total(), 24), 0.3f);
      Tensor ones = step.scope().filled(1, 8);
      Tensor attended = SelfAttention.attend(step, qkv, sequences, 2, 0.3f);
      float[] y = Norms.addNorm(step, attended, 0.3f, null, ones, ones, 1e-5f).toArray();
      return IntStream.range(0, y.length).mapToObj(i -> y[i]).toList();
    }
  }

  /** The first two masks of a step. */
  private List<float[]> masks(long seed, long number, float rate) {
    try (Step step = Step.training(device, seed, number)) {
      Tensor ones = step.scope().filled(1, ELEMENTS);
      return Stream.generate(() -> Elementwise.dropout(step, ones, rate).toArray())
          .limit(2)
          .toList();
    }
  }

  private static double share(IntPredicate condition) {
    return IntStream.range(0, ELEMENTS).filter(condition).count() / (double) ELEMENTS;
  }
}
