package dev.stemma.autograd;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.stemma.kernels.internal.cuda.EmulatedCuda;
import dev.stemma.tensor.Device;
import dev.stemma.tensor.DeviceOptions;
import dev.stemma.tensor.ElementType;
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
  void backwardRunsOnceFromOneElementThatDependsOnAWatchedTensor() {
    try (Step step = Step.training(device, 0, 0)) {
      Tensor constant = Reductions.sum(step, x);
      step.watch(x, dX);
      Tensor loss = Reductions.sum(step, x);
      assertThatIllegalArgumentException()
          .isThrownBy(() -> step.backward(constant))
          .withMessageContaining("no watched tensor");
      assertThatIllegalArgumentException()
          .isThrownBy(() -> step.backward(x))
          .withMessageContaining("one element");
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
  void anErrorNamesTheOperationAndBothSides() {
    try (Step s = Step.inference(device)) {
      Tensor m = s.scope().empty(2, 4);
      assertThatThrownBy(() -> Products.matmul(s, m, m))
          .hasMessage("matmul cannot multiply F32[2, 4] by F32[2, 4]");
      assertThatThrownBy(() -> Elementwise.subtract(s, m, x))
          .hasMessage("subtract cannot broadcast F32[2, 4] with F32[3]");
      assertThatThrownBy(() -> Elementwise.exp(s, Shapes.cast(s, x, ElementType.I32)))
          .hasMessage("exp takes F32 elements, not I32[3]");
    }
  }

  @Test
  void tensorsOfAnotherDeviceAreRefused() {
    try (EmulatedCuda cuda = new EmulatedCuda(DeviceOptions.Precision.FP32);
        Step s = Step.training(cuda.device(), 0, 0)) {
      Tensor own = s.scope().filled(1, 1, 3);
      Offsets one = Offsets.of(lasting, 1);
      List<Runnable> mistakes =
          List.of(
              () -> Elementwise.add(s, own, x),
              () -> Elementwise.exp(s, x),
              () -> Products.linear(s, own, x, null, Activation.NONE),
              () -> new PackedWeight(lasting, x).linear(s, own, null, Activation.NONE),
              () -> new PackedWeight(s.scope(), x),
              () -> Rows.gather(s, x, 0),
              () -> Norms.addNorm(s, own, 0, null, own, x, 1),
              () -> SelfAttention.attend(s, own, one, 1, 0),
              () -> PairScores.allPairs(s, own, own, one),
              () -> Losses.binaryCrossEntropy(s, own, x),
              () -> own.copyFrom(x),
              () -> s.watch(own, dX));
      for (Runnable mistake : mistakes) {
        assertThatIllegalArgumentException()
            .isThrownBy(mistake::run)
            .withMessageMatching("\\w+ runs on the cuda device, but .* is on the reference device");
      }
    }
  }

  @Test
  void aBackwardOfOnesOwnMayReturnWhatItIsGiven() {
    GradientCheck.verify(
        (s, in) ->
            s.record(
                Elementwise.add(s, in[0].detached(), in[1].detached()),
                List.of(in),
                dY -> List.of(dY, dY)),
        x,
        lasting.filled(2, 3));
  }

  @Test
  void theCheckFindsAWrongBackwardOfOnesOwn() {
    assertThatThrownBy(
            () ->
                GradientCheck.verify(
                    (s, in) -> s.record(Elementwise.scale(s, in[0], 2), in[0], dY -> dY), x))
        .isInstanceOf(AssertionError.class)
        .hasMessageContaining("element 0 of input 0");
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
              () -> Losses.binaryCrossEntropy(s, m, tall),
              () -> Losses.squaredError(s, m, x),
              () -> Losses.crossEntropy(s, m, new int[2], new float[2], 0),
              () -> Reductions.max(s, m, 2),
              () -> Shapes.permute(s, m, 0, 0),
              () -> Shapes.expand(s, m, 4, 3),
              () -> Shapes.concatenate(s, List.of(m, tall), 0),
              () -> Products.matmul(s, s.scope().empty(2, 1, 3), s.scope().empty(3, 3, 1)),
              () -> Elementwise.where(s, m, m, tall),
              () -> Indexing.gather(s, m, 1, ids),
              () -> Indexing.select(s, m, 0, 2),
              () -> Norms.rmsNorm(s, tall, x, 1),
              () -> new Rotary(s, new int[3], 1, 4, 10).rotate(s, tall),
              () -> Attention.over(three, 1).attend(s, tall, tall, qkv),
              () -> Attention.over(three, 1).withBias(m).attend(s, qkv),
              () ->
                  Attention.over(three, 3)
                      .withKeys(Offsets.of(s.scope(), 2))
                      .causal()
                      .attend(s, s.scope().empty(3, 3), m, m));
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

  @Test
  void aGradientFlowsThroughARegionAndToATensorThatAsksForIt() {
    try (Device cpu = Device.open(DeviceOptions.defaults().withName("reference"));
        Step step = Step.training(cpu, 1, 0)) {
      Tensor x = step.scope().of(new float[] {1, 2, 3, 4}, 4);
      Tensor gradient = step.scope().filled(0, 4);
      x.requireGradient(() -> gradient);
      Tensor tripled = Elementwise.scale(step, x.region(1, 3), 3);
      Tensor product =
          Elementwise.multiply(step, tripled.region(1, 2).region(0, 2), x.region(0, 2));
      step.backward(Reductions.sum(step, product));

      assertThat(gradient.toArray()).containsExactly(9, 12, 3, 6);
    }
  }

  @Test
  void aResultOfAnotherTrainingStepIsRefusedUnlessItIsDetached() {
    try (Device cpu = Device.open(DeviceOptions.defaults().withName("reference"));
        Step first = Step.training(cpu, 1, 0);
        Step second = Step.training(cpu, 1, 1)) {
      Tensor x = first.scope().filled(2, 1);
      first.watch(x, first.scope().filled(0, 1));
      Tensor y = Elementwise.scale(first, x, 3);

      assertThatThrownBy(() -> Elementwise.scale(second, y, 5)).hasMessageContaining("detached");
      assertThat(Elementwise.scale(second, y.detached(), 5).item()).isEqualTo(30);
    }
  }
}
