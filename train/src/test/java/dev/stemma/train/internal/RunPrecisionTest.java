package dev.stemma.train.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.stemma.parser.Parser;
import dev.stemma.parser.Sentence;
import dev.stemma.parser.internal.io.Treebanks;
import dev.stemma.parser.internal.store.PrecisionRecord;
import dev.stemma.tensor.Device;
import dev.stemma.tensor.DeviceOptions;
import dev.stemma.tensor.DeviceOptions.Precision;
import dev.stemma.tensor.spi.Backend;
import dev.stemma.train.TrainingListener;
import dev.stemma.train.internal.loop.Destination;
import dev.stemma.train.internal.loop.Destination.Mode;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RunPrecisionTest extends TrainingFixture {
  @Test
  void aFinishedRunRecordsWhatInt8Holds() {
    train(job(), Mode.CREATE, SILENT);
    assertThat(PrecisionRecord.of(out).parser() != null).isEqualTo(Backend.of(device).hasInt8());
    List<Sentence> gold = Treebanks.read(List.of(dev), null);
    try (Parser parser = Parser.load(out, DeviceOptions.defaults().withName("cpu"))) {
      assertThat(gold.stream().map(s -> parser.parseAll(List.of(s)).getFirst()))
          .isEqualTo(parser.parseAll(gold));
    }
  }

  @Test
  void autoFollowsTheRecordAndTakesNoInt8WithoutOne() {
    var finding = new PrecisionRecord.Finding(List.of("delicate"), 1, 0, 0, null);
    assertThat(PrecisionRecord.arithmetic(device, finding).apply("delicate"))
        .isEqualTo(Precision.AUTO);
    assertThat(PrecisionRecord.arithmetic(device, finding).apply("other"))
        .isEqualTo(Precision.INT8);
    assertThat(PrecisionRecord.arithmetic(device, null).apply("other")).isEqualTo(Precision.FP32);
    var sturdy = new PrecisionRecord.Finding(List.of(), 1, 0, 0, true);
    assertThat(PrecisionRecord.arithmetic(device, sturdy).apply("other"))
        .isEqualTo(Backend.of(device).gainsByInt7() ? Precision.INT7 : Precision.INT8);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aRunInFp32GoesOnInFp32(boolean formatOne) throws IOException {
    trainIn(Precision.FP32, Mode.CREATE, SILENT);
    Map<String, float[]> whole = weights(out);
    out = temp.resolve("killed");
    assertThatThrownBy(() -> trainIn(Precision.FP32, Mode.CREATE, stopAt(5)))
        .isInstanceOf(Stop.class);
    if (formatOne) {
      Files.delete(out.resolve("checkpoint/arithmetic.json"));
    }
    trainIn(Precision.AUTO, Mode.RESUME, SILENT);
    assertThat(weights(out)).usingRecursiveComparison().isEqualTo(whole);
  }

  /** What auto means may differ on the machine or in the release that goes on. */
  @Test
  void aCheckpointNamesThePrecisionThatAutoChose() {
    assertThatThrownBy(() -> trainIn(Precision.AUTO, Mode.CREATE, stopAt(5)))
        .isInstanceOf(Stop.class);
    assertThat(out.resolve("checkpoint/arithmetic.json"))
        .content()
        .contains("\"" + Backend.of(device).withArithmetic(Precision.AUTO).arithmetic() + "\"");
  }

  @Test
  void int8IsRefusedBeforeAnythingIsWritten() {
    assertThatThrownBy(() -> trainIn(Precision.INT8, Mode.CREATE, SILENT))
        .hasMessageContaining("cannot compute in int8");
    assertThat(out).doesNotExist();
  }

  private void trainIn(Precision precision, Mode mode, TrainingListener listener) {
    try (Device opened =
        Device.open(DeviceOptions.defaults().withName("cpu").withPrecision(precision))) {
      new Trainer(opened, listener).train(job(), new Destination(out, mode, 2));
    }
  }
}
