package dev.stemma.nn;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.within;

import dev.stemma.autograd.Losses;
import dev.stemma.autograd.Step;
import dev.stemma.tensor.Device;
import dev.stemma.tensor.DeviceOptions;
import dev.stemma.tensor.NamedTensors;
import dev.stemma.tensor.Safetensors;
import dev.stemma.tensor.Scope;
import dev.stemma.tensor.Tensor;
import dev.stemma.tensor.spi.Backend;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The runs of bench/peers/framework_fixtures.py. */
class AdamWTest {
  private static final int[][] IDS = {
    {0, 1, 1}, {2, 0, 4}, {1, 1, 1}, {4, 2, 0}, {0, 1, 2}, {2, 2, 4}
  };

  private final NamedTensors fixture =
      Safetensors.open(Path.of("src/test/resources/adamw.safetensors"));

  @AfterEach
  void close() {
    fixture.close();
  }

  @ParameterizedTest
  @CsvSource({"reference, dense", "reference, lazy", "cpu, dense", "cpu, lazy"})
  void followsPyTorch(String device, String kind) {
    try (Run run = new Run(device, kind.equals("lazy"))) {
      float[] norms = new float[IDS.length];
      for (int i = 0; i < IDS.length; i++) {
        norms[i] = run.train(i);
      }
      assertThat(norms).containsExactly(run.expected(kind + "/norms"), within(1e-4f));
      run.values()
          .forEach(
              (name, value) ->
                  assertThat(value.toArray())
                      .as(name)
                      .containsExactly(run.expected(kind + "/" + name), within(1e-5f)));
      assertThat(run.body.gradientsByName().values())
          .allSatisfy(g -> assertThat(g.toArray()).containsOnly(0));
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void resumesBitForBit(boolean lazy, @TempDir Path folder) {
    try (Run unbroken = new Run("cpu", lazy);
        Run resumed = new Run("cpu", lazy)) {
      IntStream.range(0, 3).forEach(unbroken::train);
      Map<String, Tensor> state = unbroken.values();
      state.putAll(unbroken.optimizer.moments());
      Safetensors.write(folder.resolve("state"), state);
      try (NamedTensors saved = Safetensors.open(folder.resolve("state"))) {
        resumed.load(saved);
        resumed.optimizer.restore(saved, 3);
      }
      IntStream.range(3, 6).forEach(unbroken::train);
      IntStream.range(3, 6).forEach(resumed::train);
      assertSameValues(resumed, unbroken);
    }
  }

  @Test
  void discardedGradientsLeaveNoTrace() {
    try (Run disturbed = new Run("reference", true);
        Run plain = new Run("reference", true)) {
      disturbed.backward(3, 4, 2);
      disturbed.optimizer.discardGradients();
      disturbed.train(0);
      plain.train(0);
      assertSameValues(disturbed, plain);
    }
  }

  @Test
  void aLazyUpdateCoversEveryBackwardPassSinceTheLast() {
    try (Run lazy = new Run("reference", true);
        Run dense = new Run("reference", false)) {
      for (Run run : List.of(lazy, dense)) {
        run.backward(3, 4, 2);
        run.train(0);
      }
      assertSameValues(lazy, dense);
    }
  }

  @Test
  void aWarmStepAllocatesNothing() {
    try (Run run = new Run("cpu", true)) {
      run.train(0);
      long cold = Backend.of(run.device).pool().allocations();
      IntStream.range(1, 6).forEach(run::train);
      assertThat(Backend.of(run.device).pool().allocations()).isEqualTo(cold);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"reference", "cpu"})
  void theNormShowsAGradientThatIsNotFinite(String device) {
    try (Run run = new Run(device, false)) {
      run.head.gradientsByName().get("out.bias").set(0, Float.NaN, 0);
      assertThat(run.optimizer.update()).isNaN();
    }
  }

  @Test
  void settingsThatWouldSilentlyRuinARunAreRefused() {
    try (Run run = new Run("reference", false)) {
      AdamW.Builder builder = AdamW.builder();
      assertThatIllegalArgumentException().isThrownBy(() -> builder.train(run.body, -1e-3));
      assertThatIllegalArgumentException().isThrownBy(() -> builder.train(run.body, Double.NaN));
      assertThatIllegalArgumentException().isThrownBy(() -> builder.betas(0.9, 1));
      assertThatIllegalArgumentException().isThrownBy(() -> builder.weightDecay(-1));
      assertThatIllegalArgumentException().isThrownBy(() -> builder.clipNorm(0));
    }
  }

  private static void assertSameValues(Run actual, Run expected) {
    actual
        .values()
        .forEach(
            (name, value) ->
                assertThat(value.toArray())
                    .as(name)
                    .containsExactly(expected.values().get(name).toArray()));
  }

  private final class Run implements AutoCloseable {
    final Device device;
    final Parameters body;
    final Parameters head;
    final AdamW optimizer;
    private final Embedding table;
    private final LayerNorm norm;
    private final Linear out;

    Run(String deviceName, boolean lazy) {
      device = Device.open(DeviceOptions.defaults().withName(deviceName));
      body = new Parameters(device);
      head = new Parameters(device);
      table = new Embedding(body.names().under("table"), 5, 4, Initializer.zeros());
      norm = new LayerNorm(body.names().under("norm"), 4, 0.01f);
      out = new Linear(head.names().under("out"), 4, 3, Initializer.zeros());
      load(fixture);
      optimizer =
          AdamW.builder()
              .train(body, 0.05)
              .train(head, 0.2)
              .betas(0.8, 0.95)
              .weightDecay(0.1)
              .clipNorm(6)
              .schedule(Schedule.warmUpThenDecay(6, 1 / 3.0))
              .lazyEmbeddings(lazy)
              .build(device);
    }

    void load(NamedTensors source) {
      body.load(source, _ -> true);
      head.load(source, _ -> true);
    }

    void backward(int... ids) {
      try (Step step = Step.training(device, 0, 0)) {
        Tensor logits = out.apply(step, norm.apply(step, table.apply(step, ids)));
        step.backward(Losses.crossEntropy(step, logits, 2, 0, 1));
      }
    }

    float train(int batch) {
      backward(IDS[batch]);
      return optimizer.update();
    }

    Map<String, Tensor> values() {
      Map<String, Tensor> values = new LinkedHashMap<>(body.valuesByName());
      values.putAll(head.valuesByName());
      return values;
    }

    float[] expected(String name) {
      try (Scope scope = device.scope()) {
        Tensor tensor = scope.empty(fixture.shape(name));
        fixture.read(name, tensor);
        return tensor.toArray();
      }
    }

    @Override
    public void close() {
      device.close();
    }
  }
}
