package dev.stemma.transformer;

import static dev.stemma.transformer.TinyEncoder.largestDifference;
import static org.assertj.core.api.Assertions.assertThat;

import dev.stemma.autograd.Elementwise;
import dev.stemma.autograd.Reductions;
import dev.stemma.autograd.Step;
import dev.stemma.tensor.Device;
import dev.stemma.tensor.NamedTensors;
import dev.stemma.tensor.Scope;
import dev.stemma.tensor.Tensor;
import dev.stemma.transformer.internal.checkpoint.Checkpoints;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.LongFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Every family, on every device without a GPU, against transformers. */
@ParameterizedClass(name = "{0} on {1}")
@MethodSource("familiesOnDevices")
class EncoderTest {
  private static final float TOLERANCE = 1e-4f;

  private final TinyEncoder tiny;
  private final int[][] sequences;
  private final Device device;

  EncoderTest(String family, String deviceName) {
    tiny = new TinyEncoder(family);
    sequences = tiny.sequences();
    device = TinyEncoder.device(deviceName);
  }

  static Stream<Arguments> familiesOnDevices() {
    return TinyEncoder.FAMILIES.stream()
        .flatMap(family -> Stream.of("reference", "cpu").map(name -> Arguments.of(family, name)));
  }

  @AfterEach
  void close() {
    device.close();
  }

  @Test
  void givesTheHiddenStatesOfTransformers() {
    try (Encoder encoder = tiny.load(device, EncoderOptions.defaults());
        Step step = Step.inference(device)) {
      assertStates(encoder.encode(step, sequences), "hidden");
      assertStates(encoder.encodeWithoutSegments(step, sequences), "hidden_without_segments");
      assertStates(encoder.encode(step, tiny.sequences("padded_ids")), "hidden_of_padded");
      encoder.parameters().freeze();
      assertStates(encoder.encode(step, sequences), "hidden");
    }
  }

  @Test
  void takesEachPiecesSegment() {
    int[][] segments = tiny.sequences("segments");
    List<Tokenizer.Encoding> pairs =
        IntStream.range(0, sequences.length)
            .mapToObj(s -> new Tokenizer.Encoding(sequences[s], segments[s]))
            .toList();
    try (Encoder encoder = tiny.load(device, EncoderOptions.defaults());
        Step step = Step.inference(device)) {
      assertStates(encoder.encode(step, pairs), "hidden_of_pairs");
    }
  }

  @Test
  void givesOneHeadsAttention() {
    try (Encoder encoder = tiny.load(device, EncoderOptions.defaults());
        Step step = Step.inference(device)) {
      EncoderPass pass = encoder.begin(step, sequences);
      pass.advanceTo(1);
      assertStates(pass.attentionWeights(2), "attention");
    }
  }

  @Test
  void aPartOfABatchHasTheDropoutOfTheWhole() {
    try (Encoder encoder = tiny.load(device, EncoderOptions.defaults().withDropout(0.2f));
        Step step = Step.training(device, 1, 0).withPlaces(3)) {
      float[] last = encoder.encode(step, new int[][] {sequences[3]}).toArray();
      float[] whole = inTraining(encoder, 0);
      float[] expected = Arrays.copyOfRange(whole, whole.length - last.length, whole.length);
      assertThat(largestDifference(last, expected)).isLessThan(TOLERANCE);
    }
  }

  @Test
  void givesTheGradientsOfPyTorch() {
    try (Encoder encoder = tiny.load(device, EncoderOptions.defaults().withDropout(0));
        Step step = Step.training(device, 1, 0);
        NamedTensors expected = tiny.expectations()) {
      Tensor hidden = encoder.encode(step, sequences);
      assertStates(hidden, "hidden");
      Tensor direction = TinyEncoder.read(step.scope(), expected, "direction");
      step.backward(Reductions.sum(step, Elementwise.multiply(step, hidden, direction)));

      Map<String, Tensor> gradients = encoder.parameters().gradientsByName();
      assertThat(gradients.keySet().stream().map(name -> "gradient." + name))
          .containsExactlyInAnyOrderElementsOf(
              expected.names().stream().filter(name -> name.startsWith("gradient.")).toList());
      gradients.forEach(
          (name, gradient) -> {
            float[] cells = TinyEncoder.read(step.scope(), expected, "gradient." + name).toArray();
            assertThat(largestDifference(gradient.toArray(), cells)).as(name).isLessThan(TOLERANCE);
          });
    }
  }

  @Test
  void dropsOutInTrainingBySeedAndStep() {
    try (Encoder encoder = tiny.load(device, EncoderOptions.defaults())) {
      assertThat(largestDifference(inTraining(encoder, 0), tiny.expected("hidden")))
          .isGreaterThan(0.1f);
      assertThat(inTraining(encoder, 0))
          .isEqualTo(inTraining(encoder, 0))
          .isNotEqualTo(inTraining(encoder, 1));
    }
  }

  @Test
  void keepsAndSavesTheLowestLayers(@TempDir Path saved) {
    try (Encoder encoder = tiny.load(device, EncoderOptions.defaults().withLayers(1))) {
      encoder.save(saved);
    }
    try (Encoder encoder = Encoder.load(device, saved.toString(), EncoderOptions.defaults());
        Step step = Step.inference(device)) {
      assertThat(encoder.layerCount()).isEqualTo(1);
      assertThat(encoder.hiddenSize()).isEqualTo(18);
      assertStates(encoder.encode(step, sequences), "hidden_of_first_layer");
    }
  }

  @Test
  void savesEveryWeightAsItWasPublished(@TempDir Path saved) {
    try (Encoder encoder = tiny.load(device, EncoderOptions.defaults())) {
      encoder.save(saved);
    }
    try (Scope scope = device.scope();
        NamedTensors original = Checkpoints.open(tiny.folder());
        NamedTensors copy = Checkpoints.open(saved)) {
      assertThat(copy.names()).hasSizeGreaterThan(tiny.family().equals("modernbert") ? 15 : 30);
      for (String name : copy.names()) {
        String published =
            original.names().stream()
                .filter(n -> n.replace("gamma", "weight").replace("beta", "bias").endsWith(name))
                .findFirst()
                .orElseThrow();
        assertThat(copy.shape(name)).as(name).isEqualTo(original.shape(published));
        assertThat(TinyEncoder.read(scope, copy, name).toArray())
            .as(name)
            .isEqualTo(TinyEncoder.read(scope, original, published).toArray());
      }
    }
  }

  @Test
  void startsFromRandomWeightsWithNoFileOfThem(@TempDir Path folder) throws IOException {
    for (String file : List.of("config.json", "vocab.txt", "tokenizer_config.json")) {
      Files.copy(tiny.folder().resolve(file), folder.resolve(file));
    }
    LongFunction<float[]> table =
        seed -> {
          var options = EncoderOptions.defaults().withRandomWeights(seed);
          try (Encoder encoder = Encoder.load(device, folder, options)) {
            assertThat(inTraining(encoder, 0)).doesNotContain(Float.NaN);
            return encoder.parameters().valuesByName().values().iterator().next().toArray();
          }
        };
    float[] words = table.apply(1);
    assertThat(words).isEqualTo(table.apply(1)).isNotEqualTo(table.apply(2));
    double squares = IntStream.range(0, words.length).mapToDouble(i -> words[i] * words[i]).sum();
    assertThat(Math.sqrt(squares / words.length)).isBetween(0.017, 0.023); // initializer_range
  }

  private float[] inTraining(Encoder encoder, int stepNumber) {
    try (Step step = Step.training(device, 1, stepNumber)) {
      return encoder.encode(step, sequences).toArray();
    }
  }

  private void assertStates(Tensor hidden, String name) {
    assertThat(largestDifference(hidden.toArray(), tiny.expected(name)))
        .as(name)
        .isLessThan(TOLERANCE);
  }
}
