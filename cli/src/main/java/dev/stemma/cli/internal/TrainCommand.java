package dev.stemma.cli.internal;

import dev.stemma.cli.internal.TrainingFlags.Decoder;
import dev.stemma.tensor.InvalidInputException;
import dev.stemma.train.Training;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code stemma train}. */
@Command(
    name = "train",
    description = "Fine-tunes an encoder into a parser. The recipe sets what the flags do not.",
    sortOptions = false,
    abbreviateSynopsis = true)
final class TrainCommand implements Runnable {
  enum Transfer {
    ENCODER,
    ALL,
    UNION
  }

  private final Streams streams;

  @Mixin private TrainingFlags flags;

  @Option(
      names = "--decoder",
      paramLabel = "NAME",
      description = "biaffine, bilinear or attentive (default: the recipe's).")
  private @Nullable Decoder decoder;

  @Option(
      names = "--from",
      paramLabel = "MODEL",
      description =
          "In place of --encoder, go on from a parser: a folder, a hub name, english or multilingual.")
  private @Nullable String from;

  @Option(
      names = "--pretrain",
      arity = "1..*",
      paramLabel = "FILE",
      description = "Auto-parsed trees for a first stage.")
  private List<Path> pretrain = new ArrayList<>();

  @Option(
      names = "--pretrain-sentences",
      paramLabel = "N",
      description = "Use the first N of them (default: all).")
  private @Nullable Long pretrainSentences;

  @Option(
      names = "--pretrain-decoder",
      paramLabel = "NAME",
      description = "Stage one's decoder: bilinear (default) or biaffine.")
  private @Nullable Decoder pretrainDecoder;

  @Option(
      names = "--transfer",
      paramLabel = "NAME",
      description =
          "What stage two keeps: encoder (default) or all. Or union, for one stage on both.")
  private @Nullable Transfer transfer;

  @Mixin private DeviceFlags device;

  TrainCommand(Streams streams) {
    this.streams = streams;
  }

  @Override
  public void run() {
    if (from != null && flags.hasEncoder()) {
      throw new InvalidInputException("--from brings its own encoder. Drop --encoder.");
    }
    Training.Builder training = from == null ? flags.fromEncoder() : Training.fromModel(from);
    training.pretrain(pretrain.toArray(Path[]::new));
    Optional.ofNullable(decoder).map(Choices::of).ifPresent(training::decoder);
    Optional.ofNullable(pretrainSentences).ifPresent(training::pretrainSentences);
    Optional.ofNullable(pretrainDecoder).map(Choices::of).ifPresent(training::pretrainDecoder);
    Optional.ofNullable(transfer).map(Choices::of).ifPresent(training::transfer);
    flags.run(training, device, streams);
  }
}
