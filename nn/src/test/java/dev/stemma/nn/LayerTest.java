package dev.stemma.nn;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.stemma.autograd.Activation;
import dev.stemma.autograd.GradientCheck;
import dev.stemma.autograd.Step;
import dev.stemma.autograd.Var;
import dev.stemma.tensor.Device;
import dev.stemma.tensor.DeviceOptions;
import dev.stemma.tensor.Safetensors;
import dev.stemma.tensor.Tensor;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LayerTest {
  private final Device device = Device.open(DeviceOptions.defaults().withName("cpu"));
  @TempDir Path folder;

  private static final class Block extends Layer {
    final Linear up = add("up", new Linear(4, 6));
    final Linear down = add("output.dense", new Linear(6, 4));
    final LayerNorm norm = add("", new LayerNorm(4));

    Var forward(Var x) {
      return norm.forward(x.add(down.forward(up.forward(x).gelu()).dropout(0.25f)));
    }

    Var normFirst(Var x) {
      return x.add(down.forward(up.forward(norm.forward(x)).gelu()).dropout(0.25f));
    }
  }

  private static final class Tied extends Layer {
    final Embedding words = add("words", new Embedding(2, 1));
    final Linear head = add("head", Linear.tiedTo(words.weight()));
  }

  @AfterEach
  void close() {
    device.close();
  }

  @Test
  void parametersAreNamedByTheirPathInTheOrderOfAdding() {
    class Model extends Layer {
      Model() {
        addStacked(Linear.withoutBias(4, 4), "q", "k");
        addList("layer", 2, _ -> new RmsNorm(4, 0));
        add("again", add("block", new Block()));
        bias("mix", Initializer.zeros(), 3);
      }
    }
    assertThat(String.join(" ", new Model().initialize(device, 1).valuesByName().keySet()))
        .isEqualTo(
            "q.weight k.weight layer.0.weight layer.1.weight block.up.weight block.up.bias"
                + " block.output.dense.weight block.output.dense.bias block.weight block.bias mix");
  }

  @Test
  void thePlainSpellingIsTheFusedCalls() {
    Block block = new Block();
    block.initialize(device, 1);
    try (Step plain = Step.training(device, 1, 2);
        Step fused = Step.training(device, 1, 2)) {
      Var y = block.forward(input(plain));
      Tensor x = input(fused).tensor();
      Tensor inner = block.up.apply(fused, x, Activation.GELU);
      Tensor expected = block.norm.apply(fused, block.down.apply(fused, inner), 0.25f, x);
      assertThat(y.toArray()).isEqualTo(expected.toArray());
      assertThat(plain.scope().mark()).as("tensors made").isEqualTo(fused.scope().mark());
    }
  }

  @Test
  void aResultThatWasFusedAwayCanStillBeUsed() {
    Block block = new Block();
    Parameters parameters = block.initialize(device, 1);
    Function<UnaryOperator<Var>, Function<Step, Var>> model =
        between ->
            step -> {
              Var x = between.apply(block.normFirst(input(step)));
              x = between.apply(block.normFirst(x));
              Var h = between.apply(block.up.forward(block.normFirst(x)));
              return h.sigmoid().add(h.tanh().mul(h)).mean();
            };
    Function<Step, Var> lazy = model.apply(x -> x);
    try (Step a = Step.training(device, 1, 2);
        Step b = Step.training(device, 1, 2)) {
      assertThat(lazy.apply(a).item())
          .isCloseTo(model.apply(x -> x.with(x.tensor())).apply(b).item(), within(1e-6f));
    }
    GradientCheck.verify(
        step -> lazy.apply(step).tensor(), parameters.valuesByName(), parameters.gradientsByName());
  }

  @Test
  void aProductFromBeforeOutlivesLayersThatReuseMemory() {
    Block block = new Block();
    block.initialize(device, 1);
    try (Step step = Step.inference(device)) {
      Var x = input(step);
      Var shared = block.down.forward(block.up.forward(x));
      Var y = x.through(List.of(1, 2, 3), (_, each) -> each.mul(shared));
      assertThat(y.toArray()).isEqualTo(x.mul(shared).mul(shared).mul(shared).toArray());
    }
  }

  @Test
  void aProductThatWasFusedAwayIsNotComputedFromUpdatedWeights() {
    Linear linear = new Linear(1, 1);
    AdamW optimizer = AdamW.builder().train(linear.initialize(device, 1), 1).build(device);
    try (Step step = Step.training(device, 1, 0)) {
      Var logit = linear.forward(Var.full(step, 1, 1, 1));
      logit.sigmoid().backward();
      optimizer.update();
      assertThatThrownBy(logit::item).hasMessageContaining("before the update");
    }
  }

  @Test
  void aScalarIsTrainedSavedAndLoadedWithNoAxes() {
    class Scaled extends Layer {
      final Parameter scale = weight("scale", Initializer.constant(2));
    }
    Path file = folder.resolve("scalar.safetensors");
    Scaled model = new Scaled();
    try (Parameters parameters = model.initialize(device, 1);
        AdamW optimizer = AdamW.builder().train(parameters, 0.5).weightDecay(0).build(device);
        Step step = Step.training(device, 1, 0)) {
      Var x = Var.full(step, 3, 2, 2);
      x.mul(model.scale.in(x)).sum().backward();
      assertThat(model.scale.gradient().item()).isEqualTo(12);
      optimizer.update();
      Safetensors.write(file, parameters.valuesByName());
    }
    assertThatThrownBy(() -> model.load(device, file)).hasMessageContaining("a new model");
    Tensor loaded = new Scaled().load(device, file).get("scale").value();
    assertThat(loaded.shape()).isEmpty();
    assertThat(loaded.item()).isCloseTo(1.5f, within(1e-5f));
  }

  @Test
  void aTiedWeightLoadsFromEitherNameOrFromBothIfTheyAgree() {
    Tensor one = device.scope().filled(1, 2, 1);
    Tensor two = device.scope().filled(2, 2, 1);
    for (Map<String, Tensor> weights :
        List.of(
            Map.of("words.weight", two),
            Map.of("head.weight", two),
            Map.of("words.weight", two, "head.weight", two))) {
      Tied model = load(weights);
      assertThat(model.parameters().valuesByName()).containsOnlyKeys("words.weight");
      assertThat(model.parameters().get("head.weight")).isSameAs(model.words.weight());
      try (Step step = Step.inference(device)) {
        assertThat(model.head.forward(model.words.forward(step, 0)).toArray()).containsOnly(4);
      }
    }
    assertThatThrownBy(() -> load(Map.of("words.weight", one, "head.weight", two)))
        .hasMessageContaining("differ");
  }

  @Test
  void mistakesAreNamed() {
    Block block = new Block();
    try (Step step = Step.training(device, 1, 2);
        Step other = Step.inference(device)) {
      assertThatThrownBy(() -> block.forward(input(step))).hasMessageContaining("`add`");
      block.initialize(device, 1);
      assertThatThrownBy(block.up::parameters).hasMessageContaining("part of a model");
      assertThatThrownBy(() -> new Parameters(device).names().add(block))
          .hasMessageContaining("another model");
      assertThatThrownBy(() -> block.down.forward(input(step))).hasMessageContaining("[4, 6]");
      assertThatThrownBy(() -> input(step).add(input(other))).hasMessageContaining("another step");
    }
  }

  private Tied load(Map<String, Tensor> weights) {
    Safetensors.write(folder.resolve("weights"), weights);
    Tied model = new Tied();
    model.load(device, folder.resolve("weights"));
    return model;
  }

  private static Var input(Step step) {
    return Var.of(step, Initializer.normal(1).sample(3, 4, new SplittableRandom(1)), 3, 4);
  }
}
