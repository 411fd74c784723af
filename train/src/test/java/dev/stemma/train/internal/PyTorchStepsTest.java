package dev.stemma.train.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.stemma.parser.Sentence;
import dev.stemma.parser.TreeAlgorithm;
import dev.stemma.parser.internal.io.Treebanks;
import dev.stemma.parser.internal.model.Decoder;
import dev.stemma.parser.internal.model.Labels;
import dev.stemma.parser.internal.model.ModelSettings;
import dev.stemma.parser.internal.model.ParserModel;
import dev.stemma.parser.internal.model.Pooling;
import dev.stemma.tensor.Device;
import dev.stemma.tensor.DeviceOptions;
import dev.stemma.tensor.NamedTensors;
import dev.stemma.tensor.Safetensors;
import dev.stemma.tensor.Scope;
import dev.stemma.tensor.Tensor;
import dev.stemma.train.internal.loop.TrainStep;
import dev.stemma.transformer.Encoder;
import dev.stemma.transformer.EncoderOptions;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Ten optimiser steps of a tiny parser against those of bench/peers/training_fixtures.py. */
class PyTorchStepsTest {
  private static final Path FIXTURES = Path.of("src/test/resources/ten-steps");
  private static final Labels LABELS =
      new Labels(List.of("amod", "det", "nsubj", "obj", "punct", "root"), List.of("root"));
  private static final int STEPS = 10;
  private static final int BATCH = 3;
  private static final Optimization OPTIMIZATION =
      new Optimization(STEPS, 0.01, 0.03, 0.3, 1.1, false);
  private static final int LARGE_STEP = 4;

  private final List<Sentence> trees =
      Treebanks.read(List.of(FIXTURES.resolve("trees.conllu")), null);

  @ParameterizedTest
  @CsvSource({
    "reference, BIAFFINE, MEAN",
    "reference, BILINEAR, FIRST",
    "cpu, BIAFFINE, MEAN",
    "cpu, BILINEAR, FIRST"
  })
  void lossesAndWeightsArePyTorchs(String deviceName, Decoder decoder, Pooling pooling) {
    Path file = FIXTURES.resolve(decoder.name().toLowerCase(Locale.ROOT) + ".safetensors");
    ModelSettings settings =
        new ModelSettings(decoder, pooling, 7, 5, 0, TreeAlgorithm.MST, LABELS, null, null);
    try (Device device = Device.open(DeviceOptions.defaults().withName(deviceName));
        NamedTensors fixture = Safetensors.open(file);
        ParserModel model = new ParserModel(device, encoder(device), settings)) {
      assertThat(device.name()).as("no fallback").isEqualTo(deviceName);
      model.heads().load(fixture, name -> !name.startsWith("tree."));
      float[] losses = new float[STEPS];
      float[] norms = new float[STEPS];
      try (Learner learner = new Learner(model, OPTIMIZATION, 1)) {
        for (int step = 0; step < STEPS; step++) {
          TrainStep.Result result = learner.learn(batch(step, model), step);
          losses[step] = result.loss();
          norms[step] = result.gradientNorm();
        }
      }
      assertThat(losses).containsExactly(read(device, fixture, "losses"), within(2e-5f));
      assertThat(norms).containsExactly(read(device, fixture, "norms"), within(2e-4f));
      assertTrainedWeights(model, fixture);
    }
  }

  /** One batch is repeated until it takes several passes, which must not change its mean loss. */
  private List<Sentence> batch(int step, ParserModel model) {
    int copies = step == LARGE_STEP ? model.piecesPerPass() / 6 : 1;
    return IntStream.range(0, BATCH * copies)
        .mapToObj(i -> trees.get((step * BATCH + i / copies) % trees.size()))
        .toList();
  }

  private static void assertTrainedWeights(ParserModel model, NamedTensors fixture) {
    Map<String, Tensor> weights = new TreeMap<>();
    Stream.of(model.encoder().parameters(), model.heads())
        .forEach(
            part -> part.valuesByName().forEach((name, w) -> weights.put("trained." + name, w)));
    assertThat(fixture.names())
        .filteredOn(name -> name.startsWith("trained."))
        .hasSameElementsAs(weights.keySet());
    // Softmax ignores a key's bias, so its gradient is rounding error, which Adam scales up.
    weights.keySet().removeIf(name -> name.endsWith(".key.bias"));
    weights.forEach(
        (name, weight) ->
            assertThat(weight.toArray())
                .as(name)
                .containsExactly(read(model.device(), fixture, name), within(2e-5f)));
  }

  private static Encoder encoder(Device device) {
    return Encoder.load(
        device, FIXTURES.resolve("encoder"), EncoderOptions.defaults().withDropout(0));
  }

  private static float[] read(Device device, NamedTensors fixture, String name) {
    try (Scope scope = device.scope()) {
      Tensor tensor = scope.empty(fixture.shape(name));
      fixture.read(name, tensor);
      return tensor.toArray();
    }
  }
}
