package dev.stemma.train;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.stemma.parser.Input;
import dev.stemma.tensor.Device;
import dev.stemma.tensor.DeviceOptions;
import dev.stemma.tensor.internal.files.Disk;
import dev.stemma.transformer.task.MaskedLanguageModel;
import dev.stemma.transformer.task.MaskedText;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MaskedBatchesTest {
  @TempDir Path temp;
  private final Device device =
      Device.open(DeviceOptions.defaults().withName("cpu").withThreads(1));
  private final MaskedLanguageModel model = MaskedLanguageModel.forTraining(device, Toy.ENCODER, 1);

  @AfterEach
  void closeDevice() {
    device.close();
  }

  /** Sixty lines of one to sixty letters, each a piece. The last ones need several sequences. */
  static Input text(Path folder) {
    String lines =
        IntStream.rangeClosed(1, 60)
            .mapToObj(n -> ((char) ('a' + n % 20) + " ").repeat(n))
            .collect(Collectors.joining("\n"));
    Path file = folder.resolve("text.txt");
    if (!Files.exists(file)) {
      Disk.write(file, lines);
    }
    return Input.of(file);
  }

  static TrainingLoop loop(Device device, MaskedLanguageModel model, Path folder) {
    var batches = new MaskedBatches(model, List.of(text(folder)), 16, 1);
    return TrainingLoop.of(device, batches, Loss.of(model::loss, MaskedText::count))
        .train(model.parameters(), 0.01)
        .epochs(2)
        .resume()
        .build();
  }

  @Test
  void anEpochHasEveryPieceOnceAndIsAlwaysTheSame() {
    List<MaskedText> first = epoch(0);

    assertThat(first.stream().mapToInt(example -> example.ids().length - 2).sum())
        .isEqualTo(60 * 61 / 2);
    assertThat(epoch(0)).usingRecursiveComparison().isEqualTo(first);
    assertThat(epoch(1)).hasSameSizeAs(first).usingRecursiveComparison().isNotEqualTo(first);
  }

  @Test
  void aRunResumesBitForBit() {
    loop(device, model, temp).run(temp.resolve("whole"));
    TrainingLoop cut = loop(device, MaskedLanguageModel.forTraining(device, Toy.ENCODER, 1), temp);
    assertThatThrownBy(() -> cut.run(temp.resolve("cut"), TrainingLoopTest.cancelAt(3)))
        .isInstanceOf(CancellationException.class);
    loop(device, MaskedLanguageModel.forTraining(device, Toy.ENCODER, 9), temp)
        .run(temp.resolve("cut"));

    assertThat(temp.resolve("cut/weights.safetensors"))
        .hasSameBinaryContentAs(temp.resolve("whole/weights.safetensors"));
  }

  private List<MaskedText> epoch(int number) {
    List<MaskedText> all = new ArrayList<>();
    new MaskedBatches(model, List.of(text(temp)), 7, 1).forEach(number, all::addAll);
    return all;
  }
}
