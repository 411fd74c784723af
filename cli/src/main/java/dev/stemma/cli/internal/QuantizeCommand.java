package dev.stemma.cli.internal;

import dev.stemma.parser.internal.store.Quantizer;
import dev.stemma.tensor.Device;
import dev.stemma.tensor.DeviceOptions;
import java.nio.file.Path;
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

  @Override
  public void run() {
    try (Device device = Device.open(DeviceOptions.defaults().withName("cpu"))) {
      Quantizer.copy(device, model, out);
    }
  }
}
