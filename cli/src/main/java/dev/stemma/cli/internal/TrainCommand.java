package dev.stemma.cli.internal;

import dev.stemma.parser.internal.model.Decoder;
import dev.stemma.tensor.InvalidInputException;
import dev.stemma.train.internal.Destination;
import dev.stemma.train.internal.Job;
import dev.stemma.train.internal.Pretraining;
import dev.stemma.train.internal.Trainer;
import dev.stemma.train.internal.Transfer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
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
      description = "Go on from a trained model, or from english, in place of --encoder.")
  private @Nullable Path from;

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
    Destination out = flags.destination();
    TrainingDisplay.show(streams, device, out, work(out));
  }

  private Predicate<Trainer> work(Destination out) {
    Pretraining first = pretraining();
    Decoder chosen = Objects.requireNonNullElse(decoder, flags.usualDecoder());
    if (from == null) {
      Job job = flags.job(chosen);
      return trainer -> first == null ? trainer.train(job, out) : trainer.train(job, first, out);
    }
    if (flags.hasEncoder() || decoder != null || first != null) {
      throw new InvalidInputException(
          "--from brings its own encoder and decoder. Drop --encoder, --decoder and --pretrain.");
    }
    Job job = flags.job(from.toString(), chosen);
    return trainer -> trainer.trainFurther(job, out);
  }

  private @Nullable Pretraining pretraining() {
    if (!pretrain.isEmpty()) {
      return new Pretraining(
          pretrain,
          Objects.requireNonNullElse(pretrainSentences, Pretraining.ALL_SENTENCES),
          pretrainDecoder,
          Objects.requireNonNullElse(transfer, Transfer.ENCODER));
    }
    if (pretrainSentences != null || pretrainDecoder != null || transfer != null) {
      throw new InvalidInputException(
          "--pretrain-sentences, --pretrain-decoder and --transfer are about stage one. Name its"
              + " files with --pretrain, or drop them.");
    }
    return null;
  }
}
