package dev.stemma.parser.internal.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.stemma.parser.FullModels;
import dev.stemma.parser.Sentence;
import dev.stemma.parser.Task;
import dev.stemma.parser.internal.model.Decoder;
import dev.stemma.parser.internal.model.Decoding;
import dev.stemma.parser.internal.model.ParserModel;
import dev.stemma.parser.internal.model.Pooling;
import dev.stemma.parser.internal.store.PrecisionRecord.Finding;
import dev.stemma.tensor.Device;
import dev.stemma.tensor.DeviceOptions;
import dev.stemma.tensor.DeviceOptions.Precision;
import dev.stemma.tensor.Tensor;
import dev.stemma.tensor.internal.files.AtomicFolder;
import java.nio.file.Path;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class QuantizerTest {
  @TempDir Path temp;
  private final Device device = Device.open(DeviceOptions.defaults().withName("cpu"));

  @AfterEach
  void close() {
    device.close();
  }

  @Test
  void eachWeightIsWithinHalfAStepOfItsRow() {
    ParserModel model =
        FullModels.model(device, Decoder.BIAFFINE, Pooling.MEAN, EnumSet.allOf(Task.class));
    model.heads().valuesByName().get("tree.arcs.weight").region(0, 7).set(new float[7]);
    AtomicFolder.replace(temp.resolve("large"), files -> ModelFolder.write(model, files));
    Quantizer.copy(device, temp.resolve("large"), temp.resolve("small"));

    assertThat(temp.resolve("small/heads.safetensors").toFile().length())
        .isLessThan(temp.resolve("large/heads.safetensors").toFile().length() / 3);
    Map<String, Tensor> loaded =
        ModelFolder.load(device, temp.resolve("small")).heads().valuesByName();
    model
        .heads()
        .valuesByName()
        .forEach(
            (name, value) -> {
              float[] exact = value.toArray();
              float[] rounded = loaded.get(name).toArray();
              for (int first = 0; first < exact.length; first += value.columns()) {
                int[] row = IntStream.range(first, first + value.columns()).toArray();
                double largest =
                    IntStream.of(row).mapToDouble(i -> Math.abs(exact[i])).max().orElseThrow();
                double error =
                    IntStream.of(row)
                        .mapToDouble(i -> Math.abs(exact[i] - rounded[i]))
                        .max()
                        .orElseThrow();
                assertThat(error)
                    .as(name)
                    .isLessThanOrEqualTo(value.rows() == 1 ? 0 : largest / 253);
              }
            });
    assertThatThrownBy(() -> Quantizer.copy(device, temp.resolve("large"), temp.resolve("small")))
        .hasMessageContaining("not an empty folder");
  }

  @Test
  void aCopyKeepsWhatWasFoundOfInt8AndNotOfInt7() {
    ParserModel model =
        FullModels.model(device, Decoder.BIAFFINE, Pooling.MEAN, EnumSet.of(Task.TREE));
    AtomicFolder.replace(temp.resolve("large"), files -> ModelFolder.write(model, files));
    new PrecisionRecord(new Finding(List.of("w"), 9, 2, 1, true), null, null)
        .addTo(temp.resolve("large"));

    Quantizer.copy(device, temp.resolve("large"), temp.resolve("small"));

    assertThat(PrecisionRecord.of(ModelFolder.open(temp.resolve("small"))))
        .isEqualTo(new PrecisionRecord(new Finding(List.of("w"), 9, 2, 1, null), null, null));
  }

  /** Asking for the values by name expands them all, before any is packed. */
  @ParameterizedTest
  @EnumSource(Precision.class)
  void weightsAsStoredParseAsExpandedOnes(Precision precision) {
    ParserModel model =
        FullModels.model(device, Decoder.BIAFFINE, Pooling.MEAN, EnumSet.allOf(Task.class));
    AtomicFolder.replace(temp.resolve("large"), files -> ModelFolder.write(model, files));
    Quantizer.copy(device, temp.resolve("large"), temp.resolve("small"));
    Sentence sentence = Sentence.of(List.of("The", "dog", "barks", "at", "the", "moon", "."));
    try (Device opened =
            Device.open(DeviceOptions.defaults().withName("cpu").withPrecision(precision));
        ParserModel stored = ModelFolder.load(opened, temp.resolve("small"));
        ParserModel expanded = ModelFolder.load(opened, temp.resolve("small"))) {
      assertThat(expanded.heads().valuesByName()).isNotEmpty();
      assertThat(expanded.encoder().parameters().valuesByName()).isNotEmpty();
      Decoding withScores = new Decoding(null, true);
      assertThat(stored.parse(List.of(stored.prepare(sentence)), withScores))
          .isEqualTo(expanded.parse(List.of(expanded.prepare(sentence)), withScores));
    }
  }
}
