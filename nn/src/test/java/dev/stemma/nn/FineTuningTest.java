package dev.stemma.nn;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.stemma.autograd.Activation;
import dev.stemma.autograd.GradientCheck;
import dev.stemma.autograd.Losses;
import dev.stemma.autograd.Reductions;
import dev.stemma.autograd.Shapes;
import dev.stemma.autograd.Step;
import dev.stemma.autograd.Var;
import dev.stemma.tensor.Device;
import dev.stemma.tensor.DeviceOptions;
import dev.stemma.tensor.NamedTensors;
import dev.stemma.tensor.Safetensors;
import dev.stemma.tensor.Tensor;
import dev.stemma.tensor.spi.Backend;
import dev.stemma.tensor.spi.MemoryPool;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Freezing, tied weights and LoRA. */
class FineTuningTest {
  private final Device device = Device.open(DeviceOptions.defaults().withName("cpu"));
  private final Parameters model = new Parameters(device);
  private final Initializer normal = Initializer.normal(0.3);
  private final Embedding words = new Embedding(model.names().under("words"), 128, 4, normal);
  private final Linear stacked = new Linear(model.names().stacked("q", "k"), 4, 2, normal);
  private final RmsNorm norm = new RmsNorm(model.names().under("norm"), 4, 0.1f);
  private final LayerNorm lastNorm = LayerNorm.withoutBias(model.names().under("last"), 4, 0.1f);
  private final Linear output = Linear.tiedTo(words.weight());

  FineTuningTest() {
    model.initialize(1);
  }

  @AfterEach
  void close() {
    device.close();
  }

  @Test
  void tiedAndPartlyFrozenWeightsGetTheirGradients() {
    model.freezeByName(name -> name.startsWith("q."));

    assertThat(model.gradientsByName())
        .containsOnlyKeys("words.weight", "k.weight", "k.bias", "norm.weight", "last.weight");
    GradientCheck.verify(
        step -> Shapes.slice(step, logits(step), 0, 6),
        model.valuesByName(),
        model.gradientsByName());
  }

  @Test
  void lazyAdamWMovesEveryRowOfATiedTable() {
    float[] before = words.weight().value().region(127 * 4, 4).toArray();
    train(AdamW.builder().train(model, 0.1).weightDecay(0).lazyEmbeddings(true).build(device), 1);

    assertThat(words.weight().value().region(127 * 4, 4).toArray()).doesNotContain(before);
    assertThat(words.weight().gradient().toArray()).containsOnly(0);
  }

  @Test
  void aFrozenPartStaysAndCostsNoMemoryOrWork() {
    float[] table = words.weight().value().toArray();
    MemoryPool pool = Backend.of(device).pool();
    model.freezeByName("words.weight"::equals);
    long held = pool.bytesHeld();
    model.gradientsByName();
    assertThat(pool.bytesHeld() - held).isLessThan(table.length * 4L);

    Optimizer optimizer = AdamW.builder().train(model, 0.1).build(device);
    train(optimizer, 2);
    assertThat(words.weight().value().toArray()).isEqualTo(table);
    assertThat(optimizer.state()).doesNotContainKey("0.words.weight.m").containsKey("0.q.weight.m");
    try (Step step = Step.training(device, 0, 0)) {
      assertThatThrownBy(() -> step.backward(Reductions.sum(step, words.apply(step, 1))))
          .hasMessageContaining("no watched tensor");
    }

    model.unfreezeByName("words.weight"::equals);
    assertThatThrownBy(optimizer::update).hasMessageContaining("new optimiser");
    train(AdamW.builder().train(model, 0.1).build(device), 1);
    assertThat(words.weight().value().toArray()).isNotEqualTo(table);
  }

  @Test
  void aNameThatMatchesNothingIsRefused() {
    assertThatIllegalArgumentException().isThrownBy(() -> model.freezeByName("wrods"::equals));
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Lora.attach(model, "words.weight"::equals, 2, 2, 1));
    assertThatIllegalArgumentException()
        .isThrownBy(
            () ->
                AdamW.builder().train(ParameterGroup.of(model, 1).only(_ -> false)).build(device));
  }

  @Test
  void aWriteAfterFreezingIsRefused() {
    Tensor weight = model.valuesByName().get("q.weight");
    Tensor zeros = device.scope().filled(0, 2, 4);
    model.freeze();
    float[] before = predicted();

    assertThatIllegalStateException()
        .isThrownBy(() -> weight.set(new float[8]))
        .withMessageContaining("frozen");
    assertThatIllegalStateException()
        .isThrownBy(() -> stacked.weight().value().region(0, 1).set(1));
    assertThatIllegalStateException().isThrownBy(() -> weight.copyFrom(zeros));
    assertThatIllegalArgumentException().isThrownBy(() -> weight.segment().fill((byte) 0));
    assertThat(predicted()).isEqualTo(before);
  }

  @Test
  void loraTrainsAloneAndMergesIntoTheSameModel() {
    float[] original = predicted();
    float[] query = model.valuesByName().get("q.weight").toArray();
    float[] key = model.valuesByName().get("k.weight").toArray();
    Lora lora = Lora.attach(model, name -> name.startsWith("k."), 1, 3, 1);
    assertThat(lora.parameters().valuesByName())
        .containsOnlyKeys("k.lora_A.weight", "k.lora_B.weight");
    assertThat(predicted()).containsExactly(original, within(1e-6f));

    train(AdamW.builder().train(lora.parameters(), 0.1).build(device), 3);
    GradientCheck.verify(
        step -> Shapes.slice(step, logits(step), 0, 6),
        lora.parameters().valuesByName(),
        lora.parameters().gradientsByName());
    float[] adapted = predicted();
    assertThat(Math.abs(adapted[0] - original[0])).isGreaterThan(1e-2f);
    assertThat(model.valuesByName().get("k.weight").toArray()).isEqualTo(key);

    lora.merge();
    lora.close();
    assertThat(predicted()).containsExactly(adapted, within(1e-5f));
    assertThat(model.valuesByName().get("q.weight").toArray()).isEqualTo(query);
  }

  @Test
  void trainingAnAdaptedModelTrainsItsAdaptersAndSavesWhatItComputes(@TempDir Path folder) {
    float[] original = predicted();
    Lora lora = Lora.attach(model, name -> name.startsWith("k."), 1, 3, 1);
    train(AdamW.builder().train(model, 0.1).build(device), 3);
    float[] adapted = predicted();
    assertThat(Math.abs(adapted[0] - original[0])).isGreaterThan(1e-2f);

    Safetensors.write(folder.resolve("saved"), model.mergedValuesByName(device.scope()));
    assertThat(predicted()).isEqualTo(adapted);
    lora.close();
    assertThat(predicted()).containsExactly(original, within(1e-6f));
    try (NamedTensors saved = Safetensors.open(folder.resolve("saved"))) {
      model.load(saved);
    }
    assertThat(predicted()).containsExactly(adapted, within(1e-5f));
  }

  @Test
  void loraLeavesANewHeadTrainable(@TempDir Path folder) {
    Map<String, Tensor> body = model.valuesByName();
    body.remove("last.weight");
    Safetensors.write(folder.resolve("body"), body);
    try (NamedTensors saved = Safetensors.open(folder.resolve("body"))) {
      model.load(saved, _ -> false, name -> name.matches("last.*|norm.*"), 1);
    }
    Lora lora = Lora.attach(model, name -> name.startsWith("k."), 1, 3, 1);
    train(AdamW.builder().train(lora.parameters(), 0.1).build(device), 1);

    assertThat(model.gradientsByName()).containsOnlyKeys("last.weight");
    assertThat(model.get("last.weight").value().toArray()).doesNotContain(1);
  }

  @Test
  void aWeightTiedThroughValuesByNameKeepsItsGradient() {
    Map<String, Tensor> values = model.valuesByName();
    float[] before = values.get("words.weight").region(127 * 4, 4).toArray();
    Function<Step, Tensor> tied =
        step -> {
          Var key = Var.of(step, values.get("k.weight"));
          Var query = stacked.forward(key).tanh();
          return query.linear(Var.of(step, values.get("words.weight")), null).tensor();
        };
    Optimizer optimizer =
        AdamW.builder().train(model, 0.1).weightDecay(0).lazyEmbeddings(true).build(device);
    try (Step step = Step.training(device, 0, 0)) {
      step.backward(Losses.crossEntropy(step, tied.apply(step), 1, 2));
    }
    optimizer.update();
    assertThat(values.get("words.weight").region(127 * 4, 4).toArray()).doesNotContain(before);
    GradientCheck.verify(
        step -> Shapes.slice(step, tied.apply(step), 0, 6), values, model.gradientsByName());
  }

  @Test
  void anOptimiserWithNothingToTrainIsRefused() {
    model.freezeByName(_ -> true);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> AdamW.builder().train(model, 1).build(device))
        .withMessageContaining("frozen");
  }

  @Test
  void aModelLongerThanOneBufferTrainsAlike() {
    FineTuningTest split = new FineTuningTest();
    split.model.longestBuffer = 64;
    for (FineTuningTest each : List.of(this, split)) {
      each.train(AdamW.builder().train(each.model, 0.1).build(each.device), 3);
    }
    assertThat(split.model.runs()).hasSizeGreaterThan(model.runs().size());
    assertThat(split.predicted()).isEqualTo(predicted());
    split.close();
  }

  private Tensor logits(Step step) {
    Tensor mixed = stacked.apply(step, norm.apply(step, words.apply(step, 0, 3)), Activation.TANH);
    return output.apply(step, lastNorm.apply(step, mixed));
  }

  private float[] predicted() {
    try (Step step = Step.inference(device)) {
      return logits(step).toArray();
    }
  }

  private void train(Optimizer optimizer, int updates) {
    for (int number = 0; number < updates; number++) {
      try (Step step = Step.training(device, 0, number)) {
        step.backward(Losses.crossEntropy(step, logits(step), 1, 2));
      }
      optimizer.update();
    }
  }
}
