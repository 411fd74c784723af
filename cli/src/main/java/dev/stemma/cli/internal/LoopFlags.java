package dev.stemma.cli.internal;

import dev.stemma.tensor.InvalidInputException;
import dev.stemma.tensor.ProcessGroup;
import dev.stemma.train.TrainingLoop;
import dev.stemma.transformer.Checkpoint;
import dev.stemma.transformer.EncoderOptions;
import dev.stemma.transformer.task.TaskModel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The flags of the commands that train a task model. The run lies inside the model's folder. */
final class LoopFlags {
  @Option(
      names = "--encoder",
      required = true,
      paramLabel = "NAME|DIR",
      description = "A model on the Hugging Face hub, or a folder.")
  String encoder;

  @Option(names = "--out", required = true, paramLabel = "DIR", description = "The model's folder.")
  private Path out;

  @Option(names = "--epochs", paramLabel = "N", description = "Passes over the data.")
  private @Nullable Integer epochs;

  @Option(
      names = "--max-steps",
      paramLabel = "N",
      description = "So many updates, unless --epochs ends the run sooner.")
  private @Nullable Integer maxSteps;

  @Option(
      names = "--batch-size",
      paramLabel = "N",
      description = "Examples in one update (default: 16).")
  int batchSize = 16;

  @Option(
      names = "--lr",
      paramLabel = "X",
      description = "The peak learning rate (default: by the encoder's width).")
  private @Nullable Double lr;

  @Option(
      names = "--warmup",
      paramLabel = "X",
      description = "The share of steps with a rising rate (default: 0.1).")
  private double warmup = 0.1;

  @Option(
      names = "--max-pieces",
      paramLabel = "N",
      description = "The longest sequence (default: the encoder's limit).")
  private @Nullable Integer maxPieces;

  @Option(
      names = "--seed",
      paramLabel = "N",
      description = "Fixes all random choices (default: 1).")
  long seed = 1;

  @Option(names = "--resume", description = "Go on with the run in the folder, if there is one.")
  private boolean resume;

  @Option(names = "--overwrite", description = "Replace the run in the folder, and its model.")
  private boolean overwrite;

  @Option(
      names = "--checkpoint-steps",
      paramLabel = "N",
      description = "Save every N steps (default: every three minutes).")
  private @Nullable Long checkpointSteps;

  EncoderOptions options() {
    return TaskFlags.options(maxPieces);
  }

  /** Refuses, before any work, a folder that could not take the model in the end. */
  void requireFree(String runName) {
    if (resume && overwrite) {
      throw new InvalidInputException("Pass either --resume or --overwrite.");
    }
    String[] present = out.toFile().list();
    if (Files.exists(out)
        && (present == null || present.length > 0)
        && !Files.isDirectory(out.resolve(runName))) {
      throw new InvalidInputException(out + " holds something else. Give --out a new folder.");
    }
    if (Path.of(encoder).toAbsolutePath().normalize().equals(out.toAbsolutePath().normalize())) {
      throw new InvalidInputException(
          out + ": the run would overwrite what it starts from. Give --out another folder.");
    }
  }

  /** Trains, for so many epochs unless the flags set a length, and saves. */
  void run(
      String runName,
      TrainingLoop.Builder<?> loop,
      int usualEpochs,
      TaskModel model,
      Streams streams) {
    loop.train(model.parameters(), Objects.requireNonNullElseGet(lr, this::usualRate))
        .warmup(warmup)
        .seed(seed)
        .setting("encoder", encoder)
        .setting("max-pieces", model.maxPieces());
    if (epochs != null || maxSteps == null) {
      loop.epochs(Objects.requireNonNullElse(epochs, usualEpochs));
    }
    Optional.ofNullable(maxSteps).ifPresent(loop::maxSteps);
    Optional.ofNullable(checkpointSteps).ifPresent(loop::checkpointSteps);
    try (StatusLine status = new StatusLine(streams)) {
      (resume ? loop.resume() : overwrite ? loop.overwrite() : loop)
          .build()
          .run(out.resolve(runName), new TrainingDisplay(status));
      if (ProcessGroup.world().rank() == 0) {
        model.save(out);
        status.print("Saved the model in " + out);
      }
    }
  }

  /** Narrow encoders need a higher rate than BERT-base, and wide ones a lower. */
  private double usualRate() {
    int width = Checkpoint.open(encoder).config().size("hidden_size", 768);
    return width < 768 ? 2e-4 : width == 768 ? 5e-5 : 2e-5;
  }
}
