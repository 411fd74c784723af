package dev.stemma.nn;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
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
class OptimizersTest {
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
  @CsvSource({
    "reference, dense",
    "reference, lazy",
    "cpu, dense",
    "cpu, lazy",
    "cpu, sgd",
    "cpu, groups",
    "cpu, idle",
    "cpu, idle sgd"
  })
  void followsPyTorch(String device, String kind) {
    try (Run run = new Run(device, kind)) {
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
  @ValueSource(strings = {"dense", "lazy", "sgd", "groups", "idle", "idle sgd"})
  void resumesBitForBit(String kind, @TempDir Path folder) {
    try (Run unbroken = new Run("cpu", kind);
        Run resumed = new Run("cpu", kind)) {
      IntStream.range(0, 3).forEach(unbroken::train);
      Map<String, Tensor> state = unbroken.values();
      state.putAll(unbroken.optimizer.state());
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
  void aHeadThatTakesNoPartStaysWhileItsNeighbourTrains() {
    try (Device device = Device.open(DeviceOptions.defaults().withName("cpu"))) {
      Parameters model = new Parameters(device);
      Parameter first = model.names().weight("first", Initializer.constant(1), 1);
      Parameter second = model.names().weight("second", Initializer.constant(1), 1);
      model.initialize(0);
      Optimizer optimizer = AdamW.builder().train(model, 0.01).build(device);
      for (int number = 0; number < 50; number++) {
        try (Step step = Step.training(device, 0, number)) {
          step.backward((number == 0 ? first : second).in(step));
        }
        model.gradientsByName(); // As a program that logs them does.
        optimizer.update();
        assertThat(first.value().item()).isCloseTo(0.9899f, within(1e-6f));
        if (number == 1) { // Its own first step, with that step's bias correction.
          assertThat(second.value().item()).isEqualTo(first.value().item());
        }
      }
    }
  }

  @Test
  void discardedGradientsLeaveNoTrace() {
    try (Run disturbed = new Run("reference", "lazy");
        Run plain = new Run("reference", "lazy")) {
      disturbed.backward(3, 4, 2);
      disturbed.optimizer.discardGradients();
      disturbed.train(0);
      plain.train(0);
      assertSameValues(disturbed, plain);
    }
  }

  @Test
  void aLazyUpdateCoversEveryBackwardPassSinceTheLast() {
    try (Run lazy = new Run("reference", "lazy");
        Run dense = new Run("reference", "dense")) {
      for (Run run : List.of(lazy, dense)) {
        run.backward(3, 4, 2);
        run.train(0);
      }
      assertSameValues(lazy, dense);
    }
  }

  @Test
  void aLazyUpdateCoversAGradientThatCameByNoLookup() {
    try (Run lazy = new Run("reference", "lazy");
        Run dense = new Run("reference", "dense")) {
      for (Run run : List.of(lazy, dense)) {
        run.backward(0, 1, 2);
        Tensor gradient = run.body.gradientsByName().get("table.weight");
        gradient.region(12, 8).set(1, 2, 3, 4, 0, 0, 0, -1);
        run.optimizer.update();
        assertThat(gradient.toArray()).containsOnly(0);
      }
      assertSameValues(lazy, dense);
    }
  }

  @Test
  void lookingAtTheGradientsLeavesALazyUpdateLazy() {
    try (Run watched = new Run("reference", "lazy");
        Run plain = new Run("reference", "lazy")) {
      watched.body.gradientsByName();
      watched.train(0);
      plain.train(0);
      assertSameValues(watched, plain);
    }
  }

  @Test
  void theMomentsKeepTheNamesThatCheckpointsHave() {
    try (Run run = new Run("reference", "dense")) {
      assertThat(((AdamW) run.optimizer).moments())
          .hasSize(10)
          .containsKeys("0.table.weight.m", "0.norm.bias.v", "1.out.weight.m");
    }
  }

  @Test
  void parametersOfAnotherDeviceAreRefused() {
    try (Run run = new Run("cpu", "dense");
        Run other = new Run("reference", "dense")) {
      assertThatThrownBy(() -> AdamW.builder().train(run.body, 1).build(other.device))
          .hasMessageMatching(".* the reference device, but .* the cpu device");
    }
  }

  @Test
  void aWarmStepAllocatesNothing() {
    try (Run run = new Run("cpu", "lazy")) {
      run.train(0);
      long cold = Backend.of(run.device).pool().allocations();
      IntStream.range(1, 6).forEach(run::train);
      assertThat(Backend.of(run.device).pool().allocations()).isEqualTo(cold);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"reference", "cpu"})
  void theNormShowsAGradientThatIsNotFinite(String device) {
    try (Run run = new Run(device, "dense")) {
      run.head.gradientsByName().get("out.bias").set(0, Float.NaN, 0);
      assertThat(run.optimizer.update()).isNaN();
    }
  }

  @Test
  void settingsThatWouldSilentlyRuinARunAreRefused() {
    try (Run run = new Run("reference", "dense")) {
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
    final Optimizer optimizer;
    private final Embedding table;
    private final LayerNorm norm;
    private final Linear out;
    private final boolean normIdles;

    Run(String deviceName, String kind) {
      device = Device.open(DeviceOptions.defaults().withName(deviceName));
      body = new Parameters(device);
      head = new Parameters(device);
      table = new Embedding(body.names().under("table"), 5, 4, Initializer.zeros());
      norm = new LayerNorm(body.names().under("norm"), 4, 0.01f);
      out = new Linear(head.names().under("out"), 4, 3, Initializer.zeros());
      normIdles = kind.startsWith("idle");
      load(fixture);
      OptimizerSettings settings =
          OptimizerSettings.of(ParameterGroup.of(body, 0.05), ParameterGroup.of(head, 0.2))
              .withWeightDecay(0.1)
              .withClipNorm(6)
              .withSchedule(Schedule.warmUpThenDecay(6, 1 / 3.0));
      if (kind.equals("groups")) {
        body.freezeByName("norm.weight"::equals);
        settings =
            settings.with(
                ParameterGroup.of(head, 0.01).only("out.weight"::equals).withWeightDecay(0.5));
      }
      optimizer =
          kind.endsWith("sgd")
              ? new Sgd(device, settings, 0.7)
              : AdamW.builder(settings)
                  .betas(0.8, 0.95)
                  .epsilon(kind.equals("idle") ? 0.01 : 1e-8)
                  .lazyEmbeddings(kind.equals("lazy"))
                  .build(device);
    }

    void load(NamedTensors source) {
      body.load(source, _ -> true);
      head.load(source, _ -> true);
    }

    void backward(int... ids) {
      try (Step step = Step.training(device, 0, 0)) {
        Tensor rows = table.apply(step, ids);
        Tensor normal = norm.apply(step, rows);
        Tensor logits = out.apply(step, normIdles && ids[0] % 4 != 0 ? rows : normal);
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
