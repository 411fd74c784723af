package dev.stemma.cli.internal;

import dev.stemma.parser.Sentence;
import dev.stemma.parser.internal.io.Treebanks;
import dev.stemma.parser.internal.precision.Calibration;
import dev.stemma.parser.internal.store.Quantizer;
import dev.stemma.tensor.Device;
import dev.stemma.tensor.DeviceOptions;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code stemma quantize}. */
@Command(
    name = "quantize",
    description = "Copies a model with its weights in 8 bits, at a quarter of the size.")
final class QuantizeCommand implements Runnable {
  @Parameters(paramLabel = "MODEL", description = "A trained model.")
  private Path model;

  @Option(names = "--out", required = true, paramLabel = "DIR", description = "A new folder.")
  private Path out;

  @Option(
      names = "--dev",
      paramLabel = "FILE",
      description =
          "Gold CoNLL-U, on which to find the layers that may compute in int8 (default: keep what the model has recorded).")
  private List<Path> dev = new ArrayList<>();

  @Override
  public void run() {
    List<Sentence> gold = Treebanks.read(dev, null, Set.of());
    try (Device device = Device.open(DeviceOptions.defaults().withName("cpu"))) {
      Quantizer.copy(device, model, out);
      if (!dev.isEmpty()) {
        Calibration.record(device, out, gold);
      }
    }
  }
}
