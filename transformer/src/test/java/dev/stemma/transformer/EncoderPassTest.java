package dev.stemma.transformer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.stemma.autograd.Elementwise;
import dev.stemma.autograd.Reductions;
import dev.stemma.autograd.Step;
import dev.stemma.tensor.Device;
import dev.stemma.tensor.NamedTensors;
import dev.stemma.tensor.Safetensors;
import dev.stemma.tensor.Tensor;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Against bench/peers/attention_fixtures.py. */
class EncoderPassTest {
  @ParameterizedTest
  @CsvSource({"bert,embeddings.word_embeddings.weight", "xlnet,word_embedding.weight"})
  void aHeadsProbabilitiesAndTheirGradientAreThoseOfTransformers(String family, String table) {
    TinyEncoder tiny = new TinyEncoder(family);
    int[][] sequences = tiny.sequences();
    try (Device device = TinyEncoder.device("cpu");
        Encoder encoder = tiny.load(device, EncoderOptions.defaults().withDropout(0));
        NamedTensors expected =
            Safetensors.open(TinyEncoder.resource("encoders/attention.safetensors"));
        Step step = Step.training(device, 1, 0)) {
      EncoderPass pass = encoder.begin(step, sequences);
      Tensor states = pass.advanceTo(1);
      Tensor attention = pass.attend(2, positions(step, sequences));
      Map<String, float[]> actual =
          new HashMap<>(Map.of("states", states.toArray(), "attention", attention.toArray()));
      assertThat(pass.advanceTo(2).toArray())
          .containsExactly(tiny.expected("hidden"), within(1e-4f));
      assertThatThrownBy(() -> pass.advanceTo(1)).isInstanceOf(IndexOutOfBoundsException.class);
      step.backward(Reductions.sum(step, Elementwise.multiply(step, attention, attention)));
      actual.put("gradient", encoder.parameters().gradientsByName().get(table).toArray());
      actual.forEach(
          (name, cells) ->
              assertThat(cells)
                  .as(name)
                  .containsExactly(
                      TinyEncoder.read(step.scope(), expected, family + "." + name).toArray(),
                      within(1e-4f)));
    }
  }

  private static Tensor positions(Step step, int[][] sequences) {
    int[] positions =
        Stream.of(sequences).flatMapToInt(ids -> IntStream.range(0, ids.length)).toArray();
    int longest = IntStream.of(positions).max().orElseThrow() + 1;
    float[] cells = new float[positions.length * longest];
    IntStream.range(0, positions.length).forEach(row -> cells[row * longest + positions[row]] = 1);
    return step.scope().of(cells, positions.length, longest);
  }
}
