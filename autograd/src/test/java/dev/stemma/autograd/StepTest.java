package dev.stemma.autograd;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.stemma.tensor.Device;
import dev.stemma.tensor.DeviceOptions;
import dev.stemma.tensor.Offsets;
import dev.stemma.tensor.Scope;
import dev.stemma.tensor.Tensor;
import dev.stemma.tensor.spi.Backend;
import dev.stemma.tensor.spi.MemoryPool;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class StepTest {
  private final Device device = Device.open(DeviceOptions.defaults().withName("reference"));
  private final MemoryPool pool = Backend.of(device).pool();
  private final Scope lasting = device.lastingScope();
  private final Tensor x = lasting.of(new float[] {1, 2, 3}, 3);
  private final Tensor dX = lasting.filled(0, 3);

  @AfterEach
  void close() {
    device.close();
  }

  @Test
  void gradientsAddUpOverSteps() {
    for (int number = 0; number < 2; number++) {
      try (Step step = Step.training(device, 0, number)) {
        step.watch(x, dX);
        step.watch(x, dX);
        step.backward(Reductions.sum(step, Elementwise.multiply(step, x, x)));
      }
    }
    assertThat(dX.toArray()).containsExactly(4, 8, 12);
  }

  @Test
  void resultsCanBeReadAfterBackward() {
    try (Step step = Step.training(device, 0, 0)) {
      step.watch(x, dX);
      Tensor squares = Elementwise.multiply(step, x, x);
      Tensor loss = Reductions.sum(step, squares);
      step.backward(loss);
      assertThat(squares.toArray()).containsExactly(1, 4, 9);
      assertThat(loss.item()).isEqualTo(14);
    }
  }

  @Test
  void backwardRunsOnceFromOneCellThatDependsOnAWatchedTensor() {
    try (Step step = Step.training(device, 0, 0)) {
      Tensor constant = Reductions.sum(step, x);
      step.watch(x, dX);
      Tensor loss = Reductions.sum(step, x);
      assertThatIllegalArgumentException()
          .isThrownBy(() -> step.backward(constant))
          .withMessageContaining("no watched tensor");
      assertThatIllegalArgumentException()
          .isThrownBy(() -> step.backward(x))
          .withMessageContaining("one cell");
      step.backward(loss);
      assertThatIllegalStateException().isThrownBy(() -> step.backward(loss));
      assertThat(dX.toArray()).containsExactly(1, 1, 1);
    }
  }

  @Test
  void aTensorHasOneGradient() {
    try (Step step = Step.training(device, 0, 0)) {
      step.watch(x, dX);
      Tensor other = step.scope().filled(0, 3);
      Tensor computed = Elementwise.exp(step, x);
      assertThatIllegalArgumentException().isThrownBy(() -> step.watch(x, other));
      assertThatIllegalArgumentException().isThrownBy(() -> step.watch(computed, other));
    }
  }

  @Test
  void inferenceRecordsNothing() {
    try (Step step = Step.inference(device)) {
      assertThatIllegalArgumentException().isThrownBy(() -> step.watch(x, dX));
    }
  }

  @Test
  void aWarmStepAllocatesNothing() {
    Tensor wide = lasting.filled(0.5f, 64, 1024);
    Tensor dWide = lasting.filled(0, 64, 1024);
    long[] allocations = new long[3];
    for (int number = 0; number < allocations.length; number++) {
      long before = pool.allocations();
      try (Step step = Step.training(device, 0, number)) {
        step.watch(wide, dWide);
        Tensor kept = Elementwise.dropout(step, wide, 0.5f);
        step.backward(Reductions.mean(step, Elementwise.multiply(step, kept, wide)));
      }
      allocations[number] = pool.allocations() - before;
    }
    assertThat(allocations[0]).isGreaterThan(1);
    assertThat(allocations).endsWith(0, 0);
  }

  @Test
  void inferenceReusesTheMemoryOfEarlierLayers() {
    try (Step step = Step.inference(device)) {
      Set<Long> addresses = new HashSet<>();
      Tensor input = Elementwise.scale(step, x, 1);
      Tensor y =
          step.through(
              Collections.nCopies(10, 2f),
              input,
              (factor, in) -> {
                Tensor out = Elementwise.scale(step, in, factor);
                addresses.add(out.address());
                return Shapes.reshape(step, out, 3, 1);
              });
      assertThat(y.toArray()).containsExactly(1024, 2048, 3072);
      assertThat(input.toArray()).containsExactly(1, 2, 3);
      assertThat(addresses).hasSizeLessThanOrEqualTo(3);
    }
  }

  @Test
  void trainingKeepsEveryLayerForBackward() {
    try (Step step = Step.training(device, 0, 0)) {
      step.watch(x, dX);
      Tensor y = step.through(List.of(1, 2), x, (_, in) -> Elementwise.multiply(step, in, in));
      step.backward(Reductions.sum(step, y));
      assertThat(dX.toArray()).containsExactly(4, 32, 108);
    }
  }

  @Test
  void aPackedWeightGivesTheSameProductButOnlyInInference() {
    PackedWeight packed =
        new PackedWeight(lasting, lasting.of(new float[] {1, 0, 1, 0, -1, 0}, 2, 3));
    try (Step step = Step.inference(device)) {
      assertThat(packed.linear(step, x, lasting.filled(1, 2), Activation.RELU).toArray())
          .containsExactly(5, 0);
    }
    try (Step step = Step.training(device, 0, 0)) {
      assertThatIllegalArgumentException()
          .isThrownBy(() -> packed.linear(step, x, null, Activation.NONE));
    }
  }

  @Test
  void wrongShapesNeverReachTheDevice() {
    try (Step s = Step.inference(device)) {
      Tensor m = s.scope().filled(1, 2, 3);
      Tensor tall = s.scope().filled(1, 3, 2);
      Tensor qkv = s.scope().filled(1, 3, 6);
      Tensor ids = s.scope().ofInts(0, 0, 0);
      Offsets three = Offsets.of(s.scope(), 3);
      var shortReach = new SelfAttention.RelativeTerms(tall, tall, ids, tall);
      List<Runnable> mistakes =
          List.of(
              () -> Elementwise.add(s, m, tall),
              () -> Elementwise.exp(s, ids),
              () -> Elementwise.exp(s, s.scope().empty(0, 3)),
              () -> Products.matmul(s, m, m),
              () -> Products.linear(s, m, tall, null, Activation.NONE),
              () -> Products.linear(s, m, m, x, Activation.NONE),
              () -> Norms.addNorm(s, tall, 0, null, x, x, 1),
              () -> Norms.addNorm(s, m, 0, x, x, x, 1),
              () -> Shapes.reshape(s, m, 5),
              () -> Shapes.reshape(s, m, 7),
              () -> Shapes.slice(s, m, 2, 2),
              () -> Shapes.concatenate(s, m, tall),
              () -> Rows.gather(s, m, 2),
              () -> Rows.gather(s, m, -1),
              () -> Rows.gather(s, m),
              () -> Rows.windows(s, m, three, 1),
              () -> SelfAttention.attend(s, qkv, three, 0, 0),
              () -> SelfAttention.attend(s, qkv, three, 3, 0),
              () -> SelfAttention.attend(s, qkv, three, 2, 0, shortReach),
              () -> PairScores.allPairs(s, m, m, three),
              () -> PairScores.allLabels(s, m, s.scope().filled(1, 2, 2)),
              () -> Losses.crossEntropy(s, m, 0),
              () -> Losses.crossEntropy(s, m, 0, 3),
              () -> Losses.binaryCrossEntropy(s, m, tall));
      for (int i = 0; i < mistakes.size(); i++) {
        assertThatThrownBy(mistakes.get(i)::run, "mistake %s", i)
            .isInstanceOfAny(IllegalArgumentException.class, IndexOutOfBoundsException.class)
            .satisfies(
                e ->
                    assertThat(Arrays.toString(e.getStackTrace()))
                        .doesNotContain("ReferenceDevice"));
      }
    }
  }
}
