package dev.stemma.cli.internal;

import dev.stemma.cli.internal.TrainingFlags.Decoder;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code stemma pretrain}. */
@Command(
    name = "pretrain",
    description =
        "Runs stage one alone, on auto-parsed trees. The result is a parser and an encoder.",
    sortOptions = false,
    abbreviateSynopsis = true)
final class PretrainCommand implements Runnable {
  private final Streams streams;

  @Mixin private TrainingFlags flags;

  @Option(names = "--decoder", paramLabel = "NAME", description = "bilinear (default) or biaffine.")
  private Decoder decoder = Decoder.BILINEAR;

  @Mixin private DeviceFlags device;

  PretrainCommand(Streams streams) {
    this.streams = streams;
  }

  @Override
  public void run() {
    flags.run(flags.fromEncoder().stageOneAlone().decoder(Choices.of(decoder)), device, streams);
  }
}
