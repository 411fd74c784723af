package dev.stemma.train.internal;

import dev.stemma.parser.Sentence;
import dev.stemma.parser.internal.precision.Calibration;
import dev.stemma.parser.internal.store.PrecisionRecord;
import dev.stemma.tensor.Device;
import dev.stemma.tensor.DeviceOptions.Precision;
import dev.stemma.tensor.InvalidInputException;
import dev.stemma.tensor.internal.files.Disk;
import dev.stemma.tensor.internal.files.Records;
import dev.stemma.tensor.spi.Autocast;
import dev.stemma.tensor.spi.Backend;
import dev.stemma.train.TrainingListener;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;

/** The arithmetic of a run, and the finding at its end of how much int8 its model bears. */
final class RunPrecision {
  /** Lies in the checkpoint's folder. A run of format 1 has none, and computed in fp32. */
  private static final String FILE = "arithmetic.json";

  private record Saved(Precision precision) {}

  private RunPrecision() {}

  static void requireTrainable(Device device) {
    if (Backend.of(device).precision() == Precision.INT8) {
      throw new InvalidInputException(
          "Training cannot compute in int8. Set `precision` to auto, bf16 or fp32.");
    }
  }

  /** A run goes on as it last computed, unless the device was opened with a precision by name. */
  static Autocast begin(Device device, RunFolder folder) {
    Path file = folder.model().resolve(RunFolder.CHECKPOINT).resolve(FILE);
    Precision precision = Backend.of(device).precision();
    if (precision == Precision.AUTO && folder.checkpoint().exists()) {
      precision = Files.exists(file) ? Records.read(file, Saved.class).precision() : Precision.FP32;
    }
    String text = Records.toJson(new Saved(precision)).toPrettyString();
    Ranks.onFirst(() -> Disk.write(file, text));
    return Autocast.to(device, precision);
  }

  /** Tries the finished model in int8, on dev sentences or else on training ones. */
  static void calibrate(Device device, Stage stage, RunFolder folder, TrainingListener listener) {
    List<Sentence> gold = new ArrayList<>(stage.dev());
    if (gold.isEmpty()) {
      AtomicInteger words = new AtomicInteger();
      stage
          .corpus()
          .shuffled(
              0,
              sentence ->
                  gold.add(sentence)
                      && words.addAndGet(sentence.words().size()) < Calibration.WORDS);
    }
    PrecisionRecord.Finding parser = Calibration.record(device, folder.model(), gold).parser();
    if (parser != null && !parser.higherPrecision().isEmpty()) {
      listener.noted(
          "In parsing, %d weights will stay above int8, which would cost accuracy there."
              .formatted(parser.higherPrecision().size()));
    }
  }
}
