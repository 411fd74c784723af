package dev.stemma.autograd;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.within;

import dev.stemma.kernels.internal.cuda.RoundingReference;
import dev.stemma.tensor.Device;
import dev.stemma.tensor.DeviceOptions;
import dev.stemma.tensor.Formula;
import dev.stemma.tensor.Tensor;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.UnaryOperator;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** What PyTorch cannot say of a Var: that fusing changes nothing, and how sequences travel. */
class VarTest {
  private final Device device = Device.open(DeviceOptions.defaults().withName("reference"));

  @AfterEach
  void close() {
    device.close();
  }

  @Test
  void holdingOperationsBackChangesNoResultAndNoGradient() {
    for (int seed = 0; seed < 200; seed++) {
      assertThat(randomGraph(seed, x -> x))
          .as("seed %s", seed)
          .containsExactly(randomGraph(seed, x -> x.with(x.tensor())), within(1e-4f));
    }
  }

  @Test
  void sequencesFollowEitherOperandWhileTheRowsStay() {
    try (Step step = Step.training(device, 0, 0)) {
      Var plain = Var.full(step, 1, 5, 2);
      Var texts = plain.over(2, 3);
      assertThat(plain.add(texts).poolSum().toArray()).containsExactly(4, 4, 6, 6);
      assertThat(plain.mul(texts).tanh().sequences()).isSameAs(texts.sequences());

      Var fewer = texts.narrow(0, 0, 4).dropout(0.5f);
      assertThat(fewer.toArray()).containsOnly(0, 2);
      assertThatIllegalArgumentException().isThrownBy(fewer::poolMax).withMessageContaining("over");
      assertThatIllegalArgumentException().isThrownBy(() -> plain.over(2, 2));
    }
  }

  @Test
  void aResultIsOverTheSequencesOfWhicheverOperandHasItsRows() {
    try (Step step = Step.inference(device)) {
      Var texts = Var.full(step, 1, 5, 2).over(2, 3);
      for (Var a : List.of(Var.full(step, 1, 5, 2), texts.poolMean().rows(0, 0, 1, 1, 1))) {
        assertThat(
                List.of(
                    a.add(texts),
                    a.sub(texts),
                    a.mul(texts),
                    a.where(a, texts),
                    a.apply(Formula.of("product", (x, y) -> x.mul(y)), texts),
                    Var.cat(1, a, texts)))
            .allMatch(y -> y.sequences().equals(texts.sequences()));
      }
    }
  }

  @Test
  void aScalarIsOneRow() {
    try (Step step = Step.training(device, 0, 0)) {
      Var loss = Var.full(step, 1, 2).sum();
      assertThat(loss.add(loss).through(List.of(1), (_, x) -> x.dropout(0.5f)).item()).isIn(0f, 8f);
    }
  }

  @Test
  void layersMayChangeTheSequencesThatPassThroughThem() {
    try (Step step = Step.inference(device)) {
      Var x = Var.full(step, 1, 6, 1).over(2, 4);
      Var y =
          x.through(
              List.of(1, 2),
              (_, h) -> h.rows(new int[h.size(0) - 1]).over(2, h.sequences().length(1) - 1));
      Var mixed = Attention.over(y.sequences(), 1).attend(y, y, y);
      assertThat(mixed.poolSum().toArray()).containsExactly(2, 2);
    }
  }

  @Test
  void aResultThatWasFusedAwayOutlivesTheLayerThatFirstNeedsIt() {
    try (Step step = Step.inference(device)) {
      Var product = Var.full(step, 1, 1, 2).linear(Var.full(step, 1, 2, 2), null);
      Var y = product.relu().through(List.of(1, 2), (_, h) -> h.add(product));
      assertThat(y.toArray()).containsExactly(6, 6);
      assertThat(product.toArray()).containsExactly(2, 2);
    }
  }

  @Test
  void whatIsHeldBackNeverReadsAnOperandThatWasOverwritten() {
    List<UnaryOperator<Var>> held =
        List.of(x -> x.linear(x.neg(), null), x -> x.add(x.neg()), x -> x.neg().add(x));
    for (UnaryOperator<Var> operation : held) {
      try (Step step = Step.inference(device)) {
        Var x = Var.full(step, 1, 1, 1);
        Var y = operation.apply(x);
        x.tensor().set(5);
        assertThatIllegalStateException().isThrownBy(y::item).withMessageContaining("overwritten");
      }
    }
  }

  @Test
  void aBiasThatABf16ProductLeftOverIsNotAddedOnceOverwritten() {
    try (Device narrow = new RoundingReference();
        Step step = Step.training(narrow, 0, 0)) {
      Var bias = Var.full(step, 1, 8);
      Var y = Var.full(step, 1, 1, 8).linear(Var.full(step, 1, 8, 8), bias);
      y.layerNorm(bias, bias, 1);
      bias.tensor().set(new float[8]);
      assertThatIllegalStateException().isThrownBy(y::toArray).withMessageContaining("overwritten");
    }
  }

  @Test
  void attentionPoolingIsFiniteHoweverFarTheSequencesScoresLieApart() {
    try (Step step = Step.inference(device)) {
      Var x = Var.of(step, new float[] {1, 3, 5, 7}, 4, 1).over(2, 2);
      Var scores = Var.of(step, new float[] {500, 500, -500, Float.NEGATIVE_INFINITY}, 4, 1);
      assertThat(x.poolSoftmax(scores).toArray()).containsExactly(2, 5);
    }
  }

  @Test
  void dropoutAfterPoolingDoesNotDependOnHowABatchIsSplit() {
    try (Step whole = Step.training(device, 0, 0);
        Step part = Step.training(device, 0, 0)) {
      Var both = Var.full(whole, 1, 5, 32).over(2, 3).poolMean().dropout(0.5f);
      Var second = Var.full(part.withPlaces(1), 1, 3, 32).over(3).poolMean().dropout(0.5f);
      assertThat(second.toArray()).isEqualTo(both.select(0, 1).toArray());
    }
  }

  /** The loss, and its gradients by three inputs. Mostly an operation takes the last result. */
  private float[] randomGraph(int seed, UnaryOperator<Var> afterEach) {
    RandomGenerator random = new SplittableRandom(seed);
    try (Step step = Step.training(device, seed, 0)) {
      List<Var> nodes = new ArrayList<>();
      Tensor gradients = step.scope().filled(0, 3, 16);
      for (int i = 0; i < 3; i++) {
        float[] values = new float[16];
        IntStream.range(0, 16).forEach(at -> values[at] = random.nextFloat(-0.7f, 0.7f));
        nodes.add(Var.of(step, values, 4, 4));
        step.watch(nodes.getLast().tensor(), gradients.region(16L * i, 4, 4));
      }
      Var row = nodes.getFirst().select(0, 0);
      for (int i = 0; i < 12; i++) {
        Var a = random.nextInt(3) > 0 ? nodes.getLast() : nodes.get(random.nextInt(nodes.size()));
        Var b = nodes.get(random.nextInt(nodes.size()));
        nodes.add(
            afterEach.apply(
                switch (random.nextInt(9)) {
                  case 0 -> a.linear(nodes.get(1), row);
                  case 1 -> a.linear(b.tanh(), null);
                  case 2 -> a.gelu();
                  case 3 -> a.dropout(0.2f);
                  case 7 -> a.linear(b, row).gelu().dropout(0.2f);
                  case 4 -> a.add(b);
                  case 5 -> b.add(a);
                  case 6 -> a.sigmoid().mul(b);
                  default -> a.layerNorm(row, row, 0.5f);
                }));
      }
      Var loss = nodes.getLast().add(nodes.get(random.nextInt(nodes.size()))).sin().mean();
      loss.backward();
      return Var.cat(0, loss.reshape(1), Var.of(step, gradients).reshape(-1)).toArray();
    }
  }
}
